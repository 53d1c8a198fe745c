// Three products, one for each way in which training meets a weight matrix. With few tokens they are bound by memory:
// the first two read the weights in the order in which they lie, and the third writes whole lines without reading them.

#include "cpu/kernels/highway/rows/row_kernels.h"

#include <utility>

#include "cpu/device/thread_pool.h"
#include "cpu/kernels/highway/targets.h"

// Highway compiles this file once for each instruction set, and picks among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/highway/rows/row_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "cpu/kernels/highway/formats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

#if FFNBENCH_TARGET_TOO_SLOW

std::optional<RowKernels> make_row_kernels(NumberFormat /*format*/) { return std::nullopt; }

#else

constexpr int kTileColumns = 2 * kLanes;
constexpr int kDotRows = RowKernels::kDotRows;
constexpr int kGradientRows = kRegisters / 4;
constexpr int kVectorBytes = 4 * kLanes;

// A vector of words, each holding what one lane multiplies at once: one f32, or two bf16.
template <typename Codec>
struct Words {
  using Stored = Codec::Stored;
  using Vector = decltype(Codec::inputs({}, 0));
  static constexpr int kInputs = Codec::kWordInputs / Codec::kParts;
  static constexpr int kPerBlock = kQuantBlockSize / kInputs;
  static constexpr int kStoredBytes = kLanes * kInputs * sizeof(Stored);

  static HWY_INLINE Vector from(auto bits) { return hn::BitCast(hn::DFromV<Vector>(), bits); }

  static HWY_INLINE Vector along(const std::byte* row) {
    if constexpr (kInputs == 2) return from(load_words(row));
    return from(load_floats(reinterpret_cast<const Stored*>(row)));
  }

  // A tile's columns. Where a word has two inputs, the second comes from the row below.
  static HWY_INLINE void across(const std::byte* row, const std::byte* below, Vector (&words)[2]) {
    if constexpr (kInputs == 2) {
      const hn::ScalableTag<std::uint16_t> tag;
      const auto first = hn::BitCast(tag, load_words(row));
      const auto second = hn::BitCast(tag, load_words(below));
      words[0] = from(hn::InterleaveWholeLower(tag, first, second));
      words[1] = from(hn::InterleaveWholeUpper(tag, first, second));
    } else {
      words[0] = along(row);
      words[1] = along(row + kStoredBytes);
    }
  }
};

// Prefetches in step with the reading of kVectors vectors of weights.
template <int kVectors>
HWY_INLINE void fetch(Prefetch& ahead, std::int64_t stride) {
  constexpr int kLines = kVectors / Prefetch::kRows;  // of each row
  const std::byte* first = ahead.row + ((ahead.offset >> Prefetch::kFractionBits) & -(kLines * kCacheLine));
#pragma GCC unroll 4
  for (int i = 0; i < kVectors; ++i) prefetch(first + i % Prefetch::kRows * stride + i / Prefetch::kRows * kCacheLine);
  // A branch here would split the products' loops, and make GCC spill their sums.
  ahead.offset += ahead.pace * kVectors;
  const std::int64_t wraps = (ahead.width - 1 - ahead.offset) >> 63;
  ahead.offset -= wraps & ahead.width;
  ahead.row += wraps & (Prefetch::kRows * stride);
}

HWY_INLINE float* sums_of(const TileArgs& work, std::uint64_t output) {
  output += work.first_output;
  return work.sums + output / kTileColumns * work.band_tokens * kTileColumns + output % kTileColumns;
}

using QuadTag = hn::FixedTag<float, 4>;

template <typename Tag>
HWY_INLINE hn::Vec<QuadTag> fold_to_quad(Tag /*tag*/, hn::Vec<Tag> quads) {
  if constexpr (HWY_MAX_LANES_D(Tag) == 4) {
    return quads;
  } else {
    const hn::Half<Tag> half;
    return fold_to_quad(half, hn::LowerHalf(half, quads) + hn::UpperHalf(half, quads));
  }
}

// The sum of each vector's lanes.
HWY_INLINE hn::Vec<QuadTag> sum_lanes(const Floats (&sums)[kDotRows]) {
  const auto merge = [](auto tag, Floats first, Floats second) HWY_ATTR {
    const auto left = hn::BitCast(tag, first);
    const auto right = hn::BitCast(tag, second);
    return hn::BitCast(FloatTag(), hn::InterleaveLower(tag, left, right)) +
           hn::BitCast(FloatTag(), hn::InterleaveUpper(tag, left, right));
  };
  return fold_to_quad(FloatTag(), merge(hn::ScalableTag<std::uint64_t>(), merge(FloatTag(), sums[0], sums[1]),
                                        merge(FloatTag(), sums[2], sums[3])));
}

// Inputs lie across the lanes, so each of four rows' sums with each token is a vector until the rows end.
template <typename Codec, int kTokens>
void along_rows(const TileArgs& given) {
  using Word = Words<Codec>;
  constexpr int kPackedBlockBytes = sizeof(typename Codec::PackedBlock);
  const TileArgs work = given;  // a copy, or the compiler would reload its fields after every store
  Prefetch ahead = *work.prefetcher;
  for (std::int64_t first_row = 0; first_row < work.rows; first_row += kDotRows) {
    Floats sums[kTokens][kDotRows];
#pragma GCC unroll 24
    for (int i = 0; i < kTokens * kDotRows; ++i) sums[i / kDotRows][i % kDotRows] = all(0);
    const std::byte* weights = work.weights + first_row * work.stride;
    const std::byte* const end = work.packed + work.columns / kQuantBlockSize * kTokens * kPackedBlockBytes;
    for (const std::byte* packed = work.packed; packed < end; packed += std::ptrdiff_t{kTokens} * kPackedBlockBytes) {
#pragma GCC unroll 8
      for (int at = 0; at < kPackedBlockBytes; at += kVectorBytes, weights += Word::kStoredBytes) {
        typename Word::Vector inputs[kTokens];
#pragma GCC unroll 6
        for (int token = 0; token < kTokens; ++token) {
          inputs[token] = in_one_register(Word::from(load_words(packed + (token * kPackedBlockBytes + at))));
        }
#pragma GCC unroll 4
        for (int row = 0; row < kDotRows; ++row) {
          const auto words = in_one_register(Word::along(weights + row * work.stride));
#pragma GCC unroll 6
          for (int token = 0; token < kTokens; ++token) {
            sums[token][row] = in_one_register(Codec::add(words, inputs[token], sums[token][row]));
          }
        }
        fetch<kDotRows>(ahead, work.stride);
      }
    }
    float* to = sums_of(work, first_row);
#pragma GCC unroll 6
    for (int token = 0; token < kTokens; ++token, to += kTileColumns) {
      hn::StoreU(sum_lanes(sums[token]) + (work.adds ? hn::LoadU(QuadTag(), to) : hn::Zero(QuadTag())), QuadTag(), to);
    }
  }
  *work.prefetcher = ahead;
}

// Columns lie across the lanes, and each token's inputs are repeated across them.
template <typename Codec, int kTokens>
void down_columns(const TileArgs& given) {
  using Word = Words<Codec>;
  const TileArgs work = given;
  Prefetch ahead = *work.prefetcher;
  for (std::int64_t column = 0; column < work.columns; column += kTileColumns) {
    Floats sums[2 * kTokens];
    clear_sums<2 * kTokens>(sums);
    const std::byte* weights = work.weights + column * sizeof(typename Codec::Stored);
    const auto* packed = reinterpret_cast<const Codec::PackedBlock*>(work.packed);
    for (const auto* end = packed + work.rows / kQuantBlockSize * kTokens; packed < end; packed += kTokens) {
#pragma GCC unroll 2
      for (int step = 0; step < Word::kPerBlock; ++step, weights += Word::kInputs * work.stride) {
        typename Word::Vector words[2];
        Word::across(weights, weights + work.stride, words);
#pragma GCC unroll 14
        for (int token = 0; token < kTokens; ++token) {
          const auto inputs = Codec::inputs(packed[token], step);
          sums[2 * token] = Codec::add(words[0], inputs, sums[2 * token]);
          sums[2 * token + 1] = Codec::add(words[1], inputs, sums[2 * token + 1]);
        }
        fetch<2>(ahead, work.stride);
      }
    }
    if (work.adds) add_earlier_sums<2 * kTokens>(sums_of(work, column), sums);
    store_sums<2 * kTokens>(sums, sums_of(work, column));
  }
  *work.prefetcher = ahead;
}

template <typename Stored>
void total(const ReduceArgs& given) {
  const ReduceArgs work = given;
  for (std::int64_t token = 0; token < work.tokens; ++token) {
    for (int column = 0; column < kTileColumns; column += kLanes) {
      Floats sum = work.bias == nullptr ? all(0) : load_floats(reinterpret_cast<const Stored*>(work.bias) + column);
      const float* sums = work.sums + token * kTileColumns + column;
      for (std::int64_t part = 0; part < work.parts; ++part) sum += load_floats(sums + part * work.part_floats);
      Stored* out = reinterpret_cast<Stored*>(work.out + token * work.stride) + column;
      store_floats(work.adds ? sum + load_floats(out) : sum, out);
    }
  }
}

template <typename Codec>
void pack(const Columns& given, std::byte* to) {
  using Word = Words<Codec>;
  static constexpr std::byte kNoToken[kVectorBytes] = {};
  const Columns from = given;
  for (std::int64_t token = 0; token < from.tokens; token += Word::kInputs) {
    const std::byte* row = from.values + token * from.stride;
    typename Word::Vector words[2];
    Word::across(row, token + 1 < from.tokens ? row + from.stride : kNoToken, words);
    for (const auto& vector : words) {
      store_floats(hn::BitCast(FloatTag(), vector), reinterpret_cast<float*>(to));
      to += kVectorBytes;
    }
  }
}

template <typename Stored>
HWY_INLINE void store_tile(Floats first, Floats second, Stored* to, bool bypasses_cache) {
  const hn::ScalableTag<Stored> tag;
  const auto store = [&](hn::Vec<decltype(tag)> values, Stored* at) HWY_ATTR {
    const Floats bits = hn::BitCast(FloatTag(), values);
    auto* place = reinterpret_cast<float*>(at);
    bypasses_cache ? hn::Stream(bits, FloatTag(), place) : hn::Store(bits, FloatTag(), place);
  };
  if constexpr (hwy::IsSame<Stored, float>()) {
    store(first, to);
    store(second, to + kLanes);
  } else if constexpr (hwy::IsSame<Stored, hwy::bfloat16_t>()) {
    store(hn::OrderedDemote2To(tag, first, second), to);
  } else {
    const hn::Half<decltype(tag)> half;
    store(hn::Combine(tag, hn::DemoteTo(half, second), hn::DemoteTo(half, first)), to);
  }
}

template <typename Codec>
void weight_gradient(const WeightGradientArgs& given) {
  using Word = Words<Codec>;
  using Stored = Codec::Stored;
  const WeightGradientArgs work = given;
  Prefetch ahead = work.prefetcher != nullptr ? *work.prefetcher : Prefetch();
  for (std::int64_t tile = 0; tile < work.tiles; ++tile) {
    if (work.prefetcher != nullptr) {
      for (int i = 0; i < kGradientRows / Word::kInputs; ++i) fetch<2>(ahead, work.stride);
    }
    float* carried = work.sums == nullptr ? nullptr : work.sums + tile * kGradientRows * kTileColumns;
    Floats sums[2 * kGradientRows];
    clear_sums<2 * kGradientRows>(sums);
    const std::byte* inputs = work.inputs + tile * work.tile_bytes;
    for (std::int64_t at = 0; at < work.steps * 2 * kVectorBytes; at += std::int64_t{2} * kVectorBytes) {
      const auto first = Word::from(load_words(inputs + at));
      const auto second = Word::from(load_words(inputs + at + kVectorBytes));
#pragma GCC unroll 8
      for (std::ptrdiff_t row = 0; row < kGradientRows; ++row) {
        const auto delta = Word::from(repeat_word(work.deltas + at + 4 * row));
        sums[2 * row] = Codec::add(first, delta, sums[2 * row]);
        sums[2 * row + 1] = Codec::add(second, delta, sums[2 * row + 1]);
      }
    }
    if (work.adds) add_earlier_sums<2 * kGradientRows>(carried, sums);
    if (work.out == nullptr) {
      store_sums<2 * kGradientRows>(sums, carried);
      continue;
    }
#pragma GCC unroll 8
    for (std::ptrdiff_t row = 0; row < kGradientRows; ++row) {
      store_tile(sums[2 * row], sums[2 * row + 1],
                 reinterpret_cast<Stored*>(work.out + row * work.stride) + tile * kTileColumns, work.bypasses_cache);
    }
  }
  if (work.prefetcher != nullptr) *work.prefetcher = ahead;
}

template <typename Stored>
void sum_columns(const Columns& from, std::byte* out) {
  constexpr std::int64_t kChunkTokens = 1024;  // summed apart, as in the products
  for (int column = 0; column < kTileColumns; column += kLanes) {
    Floats sum = all(0);
    for (std::int64_t first = 0; first < from.tokens; first += kChunkTokens) {
      Floats part = all(0);
      for (std::int64_t token = first; token < HWY_MIN(first + kChunkTokens, from.tokens); ++token) {
        part += load_floats(reinterpret_cast<const Stored*>(from.values + token * from.stride) + column);
      }
      sum += part;
    }
    store_floats(sum, reinterpret_cast<Stored*>(out) + column);
  }
}

// A tile is as many tokens as leave registers for the operands, and a few without which GCC spills.
template <typename Codec, int... kAlong, int... kDown>
RowKernels row_kernels_of(std::integer_sequence<int, kAlong...> /*tile*/,
                          std::integer_sequence<int, kDown...> /*tile*/) {
  using Stored = Codec::Stored;
  return {.tile_columns = kTileColumns,
          .word_tokens = Words<Codec>::kInputs,
          .gradient_rows = kGradientRows,
          .along_rows = {along_rows<Codec, kAlong + 1>...},
          .down_columns = {down_columns<Codec, kDown + 1>...},
          .total = total<Stored>,
          .pack = pack<Codec>,
          .weight_gradient = weight_gradient<Codec>,
          .sum_columns = sum_columns<Stored>};
}

template <typename Codec>
RowKernels row_kernels_of() {
  return row_kernels_of<Codec>(std::make_integer_sequence<int, (kRegisters - 2) / (kDotRows + 1)>(),
                               std::make_integer_sequence<int, kRegisters * 3 / 4 / 2>());
}

std::optional<RowKernels> make_row_kernels(NumberFormat format) {
  switch (format) {
    case NumberFormat::f16: return row_kernels_of<WidenedCodec<hwy::float16_t> >();
    case NumberFormat::bf16: return row_kernels_of<Bf16Codec>();
    case NumberFormat::f32: break;
  }
  return row_kernels_of<WidenedCodec<float> >();
}

#endif

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ffnbench::cpu {

HWY_EXPORT(make_row_kernels);

std::optional<RowKernels> row_kernels_for(NumberFormat format) {
  return HWY_DYNAMIC_DISPATCH(make_row_kernels)(format);
}

}  // namespace ffnbench::cpu
#endif
