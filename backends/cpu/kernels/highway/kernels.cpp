// The forward pass's micro-kernel, for every batch size. Its tile is two micro-panels of weights by up to 14 tokens.
// Each lane of a vector holds one row of weights, and each token's inputs are broadcast, so the tile's sums stay in
// registers and nothing is summed across lanes. With one token it is bound by memory, and with a full tile by the
// multipliers.

#include "cpu/kernels/highway/kernels.h"

#include <utility>

#include "cpu/kernels/highway/targets.h"

// Highway compiles this file once for each instruction set, and picks among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/highway/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "cpu/kernels/highway/activations-inl.h"
#include "cpu/kernels/highway/formats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

#if FFNBENCH_TARGET_TOO_SLOW

std::optional<Kernels> make_kernels(Format /*format*/) { return std::nullopt; }

#else

// A token takes two registers for its sums, and in a block format two more for their totals in f32. The tile leaves
// four registers for operands, or half of them where a product of bytes takes several instructions.
template <typename Codec>
constexpr int tile_tokens() {
  if (HasBlockScales<Codec>) return (kRegisters - 4) / 4;
  return kSlowByteProducts && hwy::IsSame<Codec, Int8Codec>() ? kRegisters / 2 / 2 : (kRegisters - 4) / 2;
}

template <typename Codec>
void pack_tokens(const PackArgs& work) {
  const auto* values = reinterpret_cast<const typename Codec::Stored*>(work.values);
  // Whole blocks get a count that the compiler knows.
  const auto each_block = [&](auto visit) HWY_ATTR {
    const std::int64_t whole = work.count / kQuantBlockSize;
    const auto packed = [&](std::int64_t block) -> auto& {
      return *reinterpret_cast<typename Codec::PackedBlock*>(work.packed + block * work.stride);
    };
    for (std::int64_t block = 0; block < whole; ++block)
      visit(values + block * kQuantBlockSize, kQuantBlockSize, packed(block));
    if (work.count % kQuantBlockSize > 0)
      visit(values + whole * kQuantBlockSize, work.count % kQuantBlockSize, packed(whole));
  };
  if constexpr (hwy::IsSame<Codec, Int8Codec>()) {
    Floats magnitudes = all(0);
    each_block([&](auto* block, auto count, auto&)
                   HWY_ATTR { magnitudes = Codec::magnitudes(block, count, magnitudes); });
    const float largest = hn::ReduceMax(FloatTag(), magnitudes);
    Ints sum = hn::Zero(IntTag());
    each_block([&](auto* block, auto count, auto& to)
                   HWY_ATTR { sum += Codec::quantise(block, count, largest, to.codes); });
    *work.scale = Codec::scale_of(largest, sum);
  } else {
    each_block([](auto* block, auto count, auto& to) HWY_ATTR { Codec::pack(block, count, to); });
  }
}

// Walks two micro-panels, and prefetches as it goes.
class Cursor {
 public:
  explicit HWY_INLINE Cursor(const MultiplyArgs& work)
      : at_{work.panels[0], work.panels[1]}, ahead_{work.ahead[0], work.ahead[1]}, pace_(work.pace) {}

  HWY_INLINE const std::byte* at(int panel) const { return at_[panel]; }

  HWY_INLINE void advance(int bytes) {
    for (int panel = 0; panel < 2; ++panel) {
      prefetch(ahead_[panel] + progress_ / kFullPace);
      at_[panel] += bytes;
    }
    progress_ += pace_ * bytes;
  }

 private:
  const std::byte* at_[2];
  const std::byte* ahead_[2];
  std::uint64_t pace_;
  std::uint64_t progress_ = 0;
};

// `sums` is [chain][token][panel]. With few tokens, steps alternate between two sets of sums, which hides the latency
// of the multiply-add.
template <typename Codec, int kTokens, int kCount>
HWY_INLINE void multiply_block(Cursor& cursor, const typename Codec::PackedBlock* packed,
                               typename Codec::Sums (&sums)[kCount]) {
  constexpr int kChains = kCount / (2 * kTokens);
#pragma GCC unroll 8
  for (int step = 0; step < kQuantBlockSize / Codec::kWordInputs; step += kChains) {
#pragma GCC unroll 4
    for (int i = 0; i < kChains * Codec::kParts; ++i) {
      const int part = i % Codec::kParts;
      const auto first = Codec::weights(cursor.at(0), part);
      const auto second = Codec::weights(cursor.at(1), part);
      auto* chain = sums + i / Codec::kParts * 2 * kTokens;
#pragma GCC unroll 14
      for (int token = 0; token < kTokens; ++token) {
        const auto inputs = Codec::inputs(packed[token], step * Codec::kParts + i);
        chain[2 * token] = Codec::add(first, inputs, chain[2 * token]);
        chain[2 * token + 1] = Codec::add(second, inputs, chain[2 * token + 1]);
      }
      if (part == Codec::kParts - 1) cursor.advance(kLanes * Codec::kWordBytes);
    }
  }
}

// One block's integer sums join the totals in f32, with the scales of its rows and tokens.
template <typename Codec, int kTokens>
HWY_INLINE void multiply_scaled_block(Cursor& cursor, const typename Codec::PackedBlock* packed,
                                      Floats (&totals)[2 * kTokens]) {
  Ints sums[2 * kTokens];
#pragma GCC unroll 28
  for (int i = 0; i < 2 * kTokens; ++i) sums[i] = Codec::start(packed[i / 2]);
  multiply_block<Codec, kTokens>(cursor, packed, sums);
#pragma GCC unroll 28
  for (int i = 0; i < 2 * kTokens; ++i) {
    const Floats scales = load_floats(reinterpret_cast<const hwy::float16_t*>(cursor.at(i % 2)));
    totals[i] = hn::MulAdd(Codec::total(sums[i], packed[i / 2]), scales, totals[i]);
  }
  cursor.advance(kLanes * sizeof(hwy::float16_t));
}

template <typename Codec, int kTokens>
void multiply(const MultiplyArgs& work) {
  constexpr int kCount = 2 * kTokens;
  constexpr int kChains = kTokens <= 2 && !HasBlockScales<Codec> ? 2 : 1;
  using Totals = hwy::If<HasBlockScales<Codec>, Floats, typename Codec::Sums>;
  Totals totals[kChains * kCount];
  clear_sums<kChains * kCount>(totals);
  Cursor cursor(work);
  const auto* packed = reinterpret_cast<const typename Codec::PackedBlock*>(work.packed);
  const auto* end = packed + work.blocks * kTokens;
  do {
    if constexpr (HasBlockScales<Codec>) {
      multiply_scaled_block<Codec, kTokens>(cursor, packed, totals);
    } else {
      multiply_block<Codec, kTokens>(cursor, packed, totals);
    }
    packed += kTokens;
  } while (packed < end);
  if constexpr (kChains == 2) {
    for (int i = 0; i < kCount; ++i) totals[i] += totals[kCount + i];
  }
  if (work.adds) add_earlier_sums<kCount>(work.sums, totals);
  store_sums<kCount>(totals, work.sums);
}

template <typename Stored, bool kInt8>
void epilogue(const EpilogueArgs& given) {
  const EpilogueArgs work = given;  // a copy, or the compiler would reload its fields after every store
  for (std::int64_t token = 0; token < work.tokens; ++token) {
    const auto value = [&](int panel) HWY_ATTR {
      Floats sums = load_floats(work.sums + (2 * token + panel) * kLanes);
      if constexpr (kInt8) {
        const TokenScale& own = work.token_scales[token];
        sums = hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), sums) + hn::Set(IntTag(), own.offset)) * all(own.scale) *
               load_floats(work.row_scales[panel]);
      }
      return work.bias[panel] == nullptr ? sums : sums + load_floats(work.bias[panel]);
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
void activate_all(const ElementwiseArgs& given) {
  const ElementwiseArgs work = given;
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
void differentiate_all(const GradientArgs& given) {
  const GradientArgs work = given;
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

template <typename Codec, int... kIndex>
Kernels kernels_of(std::integer_sequence<int, kIndex...> /*tile*/) {
  using Stored = typename Codec::Stored;
  return {.target = hwy::TargetName(HWY_TARGET),
          .arithmetic = Codec::kArithmetic,
          .panel_rows = kLanes,
          .word_inputs = Codec::kWordInputs,
          .packed_block_bytes = sizeof(typename Codec::PackedBlock),
          .tile_tokens = sizeof...(kIndex),
          .pack_tokens = pack_tokens<Codec>,
          .multiply = {multiply<Codec, kIndex + 1>...},
          .epilogue = epilogue<Stored, hwy::IsSame<Codec, Int8Codec>()>,
          .activate = activate_all<Stored>,
          .differentiate = differentiate_all<Stored>};
}

template <typename Codec>
Kernels kernels_of() {
  return kernels_of<Codec>(std::make_integer_sequence<int, tile_tokens<Codec>()>());
}

std::optional<Kernels> make_kernels(Format format) {
  if (has_block_scales(format))
    return bits_of(format) == 4 ? kernels_of<BlockCodec<4> >() : kernels_of<BlockCodec<8> >();
  switch (format) {
    case Format::f32: return kernels_of<WidenedCodec<float> >();
    case Format::f16: return kernels_of<WidenedCodec<hwy::float16_t> >();
    case Format::bf16: return kernels_of<Bf16Codec>();
    case Format::int8: return kernels_of<Int8Codec>();
    default: return std::nullopt;
  }
}

#endif

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ffnbench::cpu {

HWY_EXPORT(make_kernels);

std::optional<Kernels> kernels_for(Format format) { return HWY_DYNAMIC_DISPATCH(make_kernels)(format); }

}  // namespace ffnbench::cpu
#endif
