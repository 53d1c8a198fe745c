// A codec is what differs between the weight formats: how 32 inputs of a token are packed, and one step of the product.
// In a step, each row of weights gives one word (see micro_panels.h), which meets the same inputs of each token.
#if defined(FFNBENCH_FORMATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FFNBENCH_FORMATS_INL_H
#undef FFNBENCH_FORMATS_INL_H
#else
#define FFNBENCH_FORMATS_INL_H
#endif

#include "cpu/kernels/highway/kernels.h"
#include "cpu/kernels/highway/values-inl.h"
#include "formats/quantise.h"

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

using ByteTag = hn::ScalableTag<std::uint8_t>;
using CodeTag = hn::ScalableTag<std::int8_t>;

HWY_INLINE Ints load_words(const std::byte* from) { return hn::LoadU(IntTag(), reinterpret_cast<const int*>(from)); }

HWY_INLINE Ints repeat_word(const void* from) {
  std::int32_t word = 0;
  hwy::CopyBytes<4>(from, &word);
  return hn::Set(IntTag(), word);
}

// f32 arithmetic, on weights that are widened as they are loaded.
template <typename Element>
struct WidenedCodec {
  using Stored = Element;
  using Sums = Floats;
  struct PackedBlock {
    float values[kQuantBlockSize];
  };
  static constexpr const char* kArithmetic = "f32";
  // A pair of bf16 comes apart with a shift and a mask, which is faster than widening half a vector.
  static constexpr int kWordInputs = hwy::IsSame<Element, hwy::bfloat16_t>() ? 2 : 1;
  static constexpr int kWordBytes = kWordInputs * sizeof(Element);
  static constexpr int kParts = kWordInputs;

  static HWY_INLINE void pack(const Stored* values, std::int64_t count, PackedBlock& to) {
    for (int i = 0; i < kQuantBlockSize; i += kLanes) store_floats(load_floats(values + i, count - i), to.values + i);
  }

  static HWY_INLINE Floats weights(const std::byte* words, int part) {
    if constexpr (kParts == 1) return load_floats(reinterpret_cast<const Element*>(words));
    const Ints pairs = load_words(words);
    return hn::BitCast(FloatTag(), part == 0 ? hn::ShiftLeft<16>(pairs) : hn::And(pairs, hn::Set(IntTag(), ~0xFFFF)));
  }

  static HWY_INLINE Floats inputs(const PackedBlock& from, int part) { return all(from.values[part]); }
  static HWY_INLINE Sums add(Floats weights, Floats inputs, Sums sums) { return hn::MulAdd(weights, inputs, sums); }
};

struct NativeBf16Codec {
  using Stored = hwy::bfloat16_t;
  using Sums = Floats;
  struct PackedBlock {
    Stored values[kQuantBlockSize];
  };
  static constexpr const char* kArithmetic = "bf16";
  static constexpr int kWordInputs = 2;
  static constexpr int kWordBytes = 4;
  static constexpr int kParts = 1;

  static HWY_INLINE void pack(const Stored* values, std::int64_t count, PackedBlock& to) {
    const hn::ScalableTag<Stored> tag;
    for (int i = 0; i < kQuantBlockSize; i += 2 * kLanes) {
      hn::StoreU(hn::LoadN(tag, values + i, HWY_MAX(count - i, 0)), tag, to.values + i);
    }
  }

  static HWY_INLINE Ints weights(const std::byte* words, int /*part*/) { return load_words(words); }
  static HWY_INLINE Ints inputs(const PackedBlock& from, int part) {
    return repeat_word(&from.values[std::ptrdiff_t{2} * part]);
  }

  static HWY_INLINE Sums add(Ints weights, Ints inputs, Sums sums) {
    const hn::ScalableTag<Stored> tag;
    Floats unused = all(0);
    return hn::ReorderWidenMulAccumulate(FloatTag(), hn::BitCast(tag, weights), hn::BitCast(tag, inputs), sums, unused);
  }
};

using Bf16Codec = hwy::If<HWY_NATIVE_DOT_BF16 != 0, NativeBf16Codec, WidenedCodec<hwy::bfloat16_t> >;

// Integer dot products of four bytes. The weights are the unsigned operand, and so have kOffset added.
template <int kBits>
struct CodeCodec {
  using Stored = hwy::float16_t;
  using Sums = Ints;
  static constexpr const char* kArithmetic = "int8";
  static constexpr int kWordInputs = 32 / kBits;
  static constexpr int kWordBytes = 4;
  static constexpr int kParts = 8 / kBits;
  static constexpr int kOffset = 1 << (kBits - 1);
  // The products of a block of 4-bit codes sum to less than 2¹⁵, so they are widened once for each block.
  static constexpr bool kShortSums = kBits == 4 && kSlowByteProducts;

  static HWY_INLINE Floats magnitudes(const Stored* values, std::int64_t count, Floats largest) {
    for (int i = 0; i < kQuantBlockSize; i += kLanes)
      largest = hn::Max(hn::Abs(load_floats(values + i, count - i)), largest);
    return largest;
  }

  // Returns the codes' sum, spread over the lanes.
  static HWY_INLINE Ints quantise(const Stored* values, std::int64_t count, float largest, std::int8_t* codes) {
    const hn::Rebind<std::int8_t, IntTag> tag;
    const Floats factor = all(largest == 0 ? 0 : largest_code(Format::int8) / largest);
    Ints sum = hn::Zero(IntTag());
    for (int i = 0; i < kQuantBlockSize; i += kLanes) {
      const Ints rounded = hn::NearestInt(load_floats(values + i, count - i) * factor);
      hn::StoreU(hn::DemoteTo(tag, rounded), tag, codes + i);
      sum += rounded;
    }
    return sum;
  }

  static HWY_INLINE TokenScale scale_of(float largest, Ints sum) {
    return {largest / largest_code(Format::int8), hn::ReduceSum(IntTag(), sum * hn::Set(IntTag(), -kOffset))};
  }

  static HWY_INLINE Ints weights(const std::byte* words, int part) {
    if constexpr (kParts == 1) return load_words(words);
    return hn::And(part == 0 ? load_words(words) : hn::ShiftRight<4>(load_words(words)), hn::Set(IntTag(), 0x0F0F0F0F));
  }

  static HWY_INLINE Ints inputs(const auto& from, int part) { return repeat_word(from.codes + 4 * part); }

  static HWY_INLINE Sums add(Ints weights, Ints inputs, Sums sums) {
    const auto unsigned_codes = hn::BitCast(ByteTag(), weights);
    const auto signed_codes = hn::BitCast(CodeTag(), inputs);
    if constexpr (kShortSums) {
      const hn::ScalableTag<std::int16_t> tag;
      sums =
          hn::BitCast(IntTag(), hn::BitCast(tag, sums) + hn::SatWidenMulPairwiseAdd(tag, unsigned_codes, signed_codes));
    } else {
      sums = hn::SumOfMulQuadAccumulate(IntTag(), unsigned_codes, signed_codes, sums);
    }
    return in_one_register(sums);
  }
};

// One scale for each row and each token, so the sums stay integers to the end.
struct Int8Codec : CodeCodec<8> {
  struct PackedBlock {
    std::int8_t codes[kQuantBlockSize];
  };
};

// A scale for each block of a row and of a token, so each block's integer sums join sums in f32.
template <int kBits>
struct BlockCodec : CodeCodec<kBits> {
  using Codes = CodeCodec<kBits>;
  struct PackedBlock {
    std::int8_t codes[kQuantBlockSize];
    TokenScale scale;
  };

  static HWY_INLINE void pack(const hwy::float16_t* values, std::int64_t count, PackedBlock& to) {
    const float largest = hn::ReduceMax(FloatTag(), Codes::magnitudes(values, count, all(0)));
    to.scale = Codes::scale_of(largest, Codes::quantise(values, count, largest, to.codes));
  }

  static HWY_INLINE Ints start(const PackedBlock& token) {
    return hn::Set(IntTag(), Codes::kShortSums ? 0 : token.scale.offset);
  }

  static HWY_INLINE Floats total(Ints sums, const PackedBlock& token) {
    if constexpr (Codes::kShortSums) {
      const hn::ScalableTag<std::int16_t> tag;
      sums = hn::WidenMulPairwiseAdd(IntTag(), hn::BitCast(tag, sums), hn::Set(tag, 1)) +
             hn::Set(IntTag(), token.scale.offset);
    }
    return hn::ConvertTo(FloatTag(), sums) * all(token.scale.scale);
  }
};

template <typename Codec>
concept HasBlockScales = requires(Codec::PackedBlock block) { block.scale; };

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
