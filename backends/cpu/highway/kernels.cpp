// One product serves every batch size. Rows of weights lie across the lanes of two vectors, and each token's inputs
// are repeated across them, so a tile of tokens' sums stays in registers and nothing is summed across lanes. With
// one token it streams, bound by memory; with a full tile it is bound by the multipliers.

#include "cpu/highway/kernels.h"

#include <utility>

#include "cpu/highway/targets.h"

// Highway compiles this file once for each instruction set, and picks among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/highway/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "cpu/highway/activations-inl.h"
#include "cpu/highway/formats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

#if FFNBENCH_TARGET_TOO_SLOW

std::optional<Kernels> make_kernels(WeightFormat /*format*/) { return std::nullopt; }

#else

// Sums take all but four registers, or half where a product needs more of its own. A token has two, and where runs have
// scales, two totals as well.
template <typename Format>
constexpr int tile_tokens() {
  if (HasRunScales<Format>) return (kRegisters - 4) / 4;
  return kSlowByteProducts && hwy::IsSame<Format, Int8Format>() ? kRegisters / 2 / 2 : (kRegisters - 4) / 2;
}

template <typename Format>
void prepare(const Preparation& work) {
  const auto* values = reinterpret_cast<const typename Format::Stored*>(work.values);
  // Whole runs get a count that the compiler knows.
  const auto each_run = [&](auto visit) HWY_ATTR {
    const std::int64_t whole = work.count / kRunLength;
    const auto record = [&](std::int64_t run) -> auto& {
      return *reinterpret_cast<typename Format::Record*>(work.records + run * work.stride);
    };
    for (std::int64_t run = 0; run < whole; ++run) visit(values + run * kRunLength, kRunLength, record(run));
    if (work.count % kRunLength > 0) visit(values + whole * kRunLength, work.count % kRunLength, record(whole));
  };
  if constexpr (hwy::IsSame<Format, Int8Format>()) {
    Floats magnitudes = all(0);
    each_run([&](auto* run, auto count, auto&) HWY_ATTR { magnitudes = Format::magnitudes(run, count, magnitudes); });
    const float largest = hn::ReduceMax(FloatTag(), magnitudes);
    Ints sum = hn::Zero(IntTag());
    each_run([&](auto* run, auto count, auto& to) HWY_ATTR { sum += Format::quantise(run, count, largest, to.codes); });
    *work.scale = Format::scale_of(largest, sum);
  } else {
    each_run([](auto* run, auto count, auto& to) HWY_ATTR { Format::record(run, count, to); });
  }
}

// Walks two strips, and fetches ahead as it goes.
class Cursor {
 public:
  explicit HWY_INLINE Cursor(const Multiplication& work)
      : at_{work.strips[0], work.strips[1]}, ahead_{work.ahead[0], work.ahead[1]}, pace_(work.pace) {}

  HWY_INLINE const std::byte* at(int strip) const { return at_[strip]; }

  HWY_INLINE void advance(int bytes) {
    for (int strip = 0; strip < 2; ++strip) {
      prefetch(ahead_[strip] + progress_ / kFullPace);
      at_[strip] += bytes;
    }
    progress_ += pace_ * bytes;
  }

 private:
  const std::byte* at_[2];
  const std::byte* ahead_[2];
  std::uint64_t pace_;
  std::uint64_t progress_ = 0;
};

// `sums` is [chain][token][strip]. Steps take the chains in turn, so that few tokens do not wait for their own sums.
template <typename Format, int kTokens, int kCount>
HWY_INLINE void multiply_run(Cursor& cursor, const typename Format::Record* records,
                             typename Format::Sums (&sums)[kCount]) {
  constexpr int kChains = kCount / (2 * kTokens);
#pragma GCC unroll 8
  for (int step = 0; step < kRunLength / Format::kWordInputs; step += kChains) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains * Format::kParts; ++i) {
      const int part = i % Format::kParts;
      const auto first = Format::weights(cursor.at(0), part);
      const auto second = Format::weights(cursor.at(1), part);
      auto* chain = sums + i / Format::kParts * 2 * kTokens;
#pragma GCC unroll 14
      for (int token = 0; token < kTokens; ++token) {
        const auto inputs = Format::inputs(records[token], step * Format::kParts + i);
        chain[2 * token] = Format::add(first, inputs, chain[2 * token]);
        chain[2 * token + 1] = Format::add(second, inputs, chain[2 * token + 1]);
      }
      if (part == Format::kParts - 1) cursor.advance(kLanes * Format::kWordBytes);
    }
  }
}

// One run's integer sums join the totals in f32, with the scales of its rows and tokens.
template <typename Format, int kTokens>
HWY_INLINE void multiply_scaled_run(Cursor& cursor, const typename Format::Record* records,
                                    Floats (&totals)[2 * kTokens]) {
  Ints sums[2 * kTokens];
#pragma GCC unroll 28
  for (int i = 0; i < 2 * kTokens; ++i) sums[i] = Format::start(records[i / 2]);
  multiply_run<Format, kTokens>(cursor, records, sums);
#pragma GCC unroll 28
  for (int i = 0; i < 2 * kTokens; ++i) {
    const Floats scales = load_floats(reinterpret_cast<const hwy::float16_t*>(cursor.at(i % 2)));
    totals[i] = hn::MulAdd(Format::total(sums[i], records[i / 2]), scales, totals[i]);
  }
  cursor.advance(kLanes * sizeof(hwy::float16_t));
}

template <typename Format, int kTokens>
void multiply(const Multiplication& work) {
  constexpr int kCount = 2 * kTokens;
  constexpr int kChains = kTokens <= 2 && !HasRunScales<Format> ? 2 : 1;
  using Totals = hwy::If<HasRunScales<Format>, Floats, typename Format::Sums>;
  Totals totals[kChains * kCount];
  clear_sums<kChains * kCount>(totals);
  Cursor cursor(work);
  const auto* records = reinterpret_cast<const typename Format::Record*>(work.records);
  const auto* end = records + work.runs * kTokens;
  do {
    if constexpr (HasRunScales<Format>) {
      multiply_scaled_run<Format, kTokens>(cursor, records, totals);
    } else {
      multiply_run<Format, kTokens>(cursor, records, totals);
    }
    records += kTokens;
  } while (records < end);
  if constexpr (kChains == 2) {
    for (int i = 0; i < kCount; ++i) totals[i] += totals[kCount + i];
  }
  if (work.adds) add_earlier_sums<kCount>(work.sums, totals);
  store_sums<kCount>(totals, work.sums);
}

template <typename Stored, bool kInt8>
void finish(const Finishing& given) {
  const Finishing work = given;  // or every store could have changed it
  for (std::int64_t token = 0; token < work.tokens; ++token) {
    const auto value = [&](int strip) HWY_ATTR {
      Floats sums = load_floats(work.sums + (2 * token + strip) * kLanes);
      if constexpr (kInt8) {
        const TokenScale& own = work.token_scales[token];
        sums = hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), sums) + hn::Set(IntTag(), own.offset)) * all(own.scale) *
               load_floats(work.row_scales[strip]);
      }
      return work.bias[strip] == nullptr ? sums : sums + load_floats(work.bias[strip]);
    };
    auto* out = reinterpret_cast<Stored*>(work.out + token * work.stride);
    const Floats first = activate(work.activation, value(0));
    if (work.gated) {
      store_floats(first * gated_value(work.activation, value(1)), out, work.outputs);
    } else {
      store_floats(first, out, work.outputs);
      store_floats(activate(work.activation, value(1)), out + kLanes, work.outputs - kLanes);
    }
  }
}

template <typename Stored>
void activate_all(const Activating& given) {
  const Activating work = given;
  const auto* in = reinterpret_cast<const Stored*>(work.in);
  const auto* value = reinterpret_cast<const Stored*>(work.value);
  for (std::int64_t i = 0; i < work.count; i += kLanes) {
    const std::int64_t left = work.count - i;
    Floats result = activate(work.activation, load_floats(in + i, left));
    if (value != nullptr) result *= gated_value(work.gate, load_floats(value + i, left));
    store_floats(result, reinterpret_cast<Stored*>(work.out) + i, left);
  }
}

template <typename Stored>
void differentiate_all(const Differentiating& given) {
  const Differentiating work = given;
  auto* in = reinterpret_cast<Stored*>(work.in);
  auto* value = reinterpret_cast<Stored*>(work.value);
  for (std::int64_t i = 0; i < work.count; i += kLanes) {
    const std::int64_t left = work.count - i;
    Floats delta = load_floats(reinterpret_cast<const Stored*>(work.delta) + i, left);
    Floats slope;
    const Floats activated = activate(work.activation, load_floats(in + i, left), slope);
    if (value != nullptr) {
      const Floats up = load_floats(value + i, left);
      store_floats(unless_clamped(work.gate, up, delta * activated), value + i, left);
      delta *= gated_value(work.gate, up);
    }
    store_floats(delta * slope, in + i, left);
  }
}

template <typename Format, int... kIndex>
Kernels kernels_of(std::integer_sequence<int, kIndex...> /*tile*/) {
  using Stored = typename Format::Stored;
  return {.target = hwy::TargetName(HWY_TARGET),
          .arithmetic = Format::kArithmetic,
          .strip_rows = kLanes,
          .word_inputs = Format::kWordInputs,
          .record_bytes = sizeof(typename Format::Record),
          .tile_tokens = sizeof...(kIndex),
          .prepare = prepare<Format>,
          .multiply = {multiply<Format, kIndex + 1>...},
          .finish = finish<Stored, hwy::IsSame<Format, Int8Format>()>,
          .activate = activate_all<Stored>,
          .differentiate = differentiate_all<Stored>};
}

template <typename Format>
Kernels kernels_of() {
  return kernels_of<Format>(std::make_integer_sequence<int, tile_tokens<Format>()>());
}

std::optional<Kernels> make_kernels(WeightFormat format) {
  switch (format) {
    case WeightFormat::f32: return kernels_of<WidenedFormat<float> >();
    case WeightFormat::f16: return kernels_of<WidenedFormat<hwy::float16_t> >();
    case WeightFormat::bf16: return kernels_of<Bf16Format>();
    case WeightFormat::int8: return kernels_of<Int8Format>();
    case WeightFormat::q8_0: return kernels_of<RunFormat<8> >();
    case WeightFormat::q4_0: return kernels_of<RunFormat<4> >();
    case WeightFormat::fp8: break;
  }
  return std::nullopt;
}

#endif

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ffnbench::cpu {

HWY_EXPORT(make_kernels);

std::optional<Kernels> kernels_for(WeightFormat format) { return HWY_DYNAMIC_DISPATCH(make_kernels)(format); }

}  // namespace ffnbench::cpu
#endif
