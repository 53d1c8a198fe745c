#include "cpu/kernels/highway/probe_kernels.h"

#include "cpu/kernels/highway/targets.h"

// Highway compiles this file once for each instruction set, and picks among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/highway/probe_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "cpu/kernels/highway/values-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

std::uint32_t read_streams(const std::byte* data, std::int64_t bytes, int streams) {
  constexpr std::int64_t kWordsPerStep = 64;
  const hn::CappedTag<std::uint32_t, 16> tag;
  const auto* words = reinterpret_cast<const std::uint32_t*>(data);
  const std::int64_t length = bytes / 4 / streams;
  auto seen = hn::Zero(tag);
  for (std::int64_t step = 0; step < length; step += kWordsPerStep) {
    for (int stream = 0; stream < streams; ++stream) {
      const std::uint32_t* from = words + stream * length + step;
      auto part = hn::Zero(tag);
      HWY_UNROLL(16)
      for (std::size_t i = 0; i < kWordsPerStep; i += hn::Lanes(tag)) part = hn::Add(part, hn::Load(tag, from + i));
      seen = hn::Add(seen, part);
    }
  }
  return hn::ReduceSum(tag, seen);
}

// Without VNNI, the fastest way saturates on large codes, but it is still what the processor can do. Products of
// nibbles can even stay in 16 bits for a while.
template <int kBits, typename Tag>
HWY_INLINE hn::Vec<Tag> add_byte_products(Tag tag, auto unsigned_codes, auto signed_codes, hn::Vec<Tag> sums) {
  if constexpr (kSlowByteProducts) {
    const hn::Repartition<std::int16_t, Tag> pair_tag;
    const auto pairs = hn::SatWidenMulPairwiseAdd(pair_tag, unsigned_codes, signed_codes);
    if constexpr (kBits == 4) return hn::BitCast(tag, hn::Add(hn::BitCast(pair_tag, sums), pairs));
    return hn::Add(sums, hn::WidenMulPairwiseAdd(tag, pairs, hn::Set(pair_tag, 1)));
  } else {
    return hn::SumOfMulQuadAccumulate(tag, unsigned_codes, signed_codes, sums);
  }
}

// A tile of sums with as many independent chains as keep the pipelines full and fit the registers.
template <typename Operand, int kBits = 8 * sizeof(Operand)>
HWY_INLINE MultiplyResult multiply(const std::byte* data, std::int64_t rounds) {
  constexpr std::size_t kRows = HWY_MAX_BYTES >= 64 ? 4 : 3;  // AVX2 has only 16 registers
  constexpr std::size_t kColumns = 4;
  constexpr std::size_t kCount = kMultiplyBytes / sizeof(Operand);
  constexpr bool kBytes = sizeof(Operand) == 1;
  const hn::CappedTag<hwy::If<kBytes, std::int32_t, float>, 16> sum_tag;
  const hn::Repartition<Operand, decltype(sum_tag)> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t step = (kRows + kColumns) * lanes;
  const auto* operands = reinterpret_cast<const Operand*>(data);

  hn::Vec<decltype(sum_tag)> sums[kRows * kColumns];
  for (auto& sum : sums) sum = hn::Zero(sum_tag);
  auto odd_sums = hn::Zero(sum_tag);  // used only where bf16 products are emulated
  for (std::int64_t round = 0; round < rounds; ++round) {
    for (std::size_t at = 0; at < kCount; at += step) {
      HWY_UNROLL(16)
      for (std::size_t i = 0; i < kRows * kColumns; ++i) {
        const auto a = hn::Load(tag, operands + at + i % kRows * lanes);
        const auto b = hn::Load(tag, operands + at + (kRows + i / kRows) * lanes);
        if constexpr (hwy::IsSame<Operand, float>()) {
          sums[i] = hn::MulAdd(a, b, sums[i]);
        } else if constexpr (kBytes) {
          const auto unsigned_codes = hn::BitCast(hn::RebindToUnsigned<decltype(tag)>(), a);
          sums[i] = in_one_register(add_byte_products<kBits>(sum_tag, unsigned_codes, b, sums[i]));
        } else {
          sums[i] = hn::ReorderWidenMulAccumulate(sum_tag, a, b, sums[i], odd_sums);
        }
      }
    }
  }
  for (auto& sum : sums) {
    if constexpr (kBits == 4 && kSlowByteProducts) {
      const hn::Repartition<std::int16_t, decltype(sum_tag)> pair_tag;
      sum = hn::WidenMulPairwiseAdd(sum_tag, hn::BitCast(pair_tag, sum), hn::Set(pair_tag, 1));
    }
    odd_sums = hn::Add(odd_sums, sum);
  }
  const std::size_t products_per_round = kCount / step * kRows * kColumns * lanes;
  return {2.0 * static_cast<double>(rounds) * static_cast<double>(products_per_round),
          static_cast<double>(hn::ReduceSum(sum_tag, odd_sums)), lanes, kRows, kColumns};
}

MultiplyResult products(Format format, const std::byte* data, std::int64_t rounds) {
  if (format == Format::bf16) return multiply<hwy::bfloat16_t>(data, rounds);
  if (bits_of(format) == 4) return multiply<std::int8_t, 4>(data, rounds);
  return is_quantised(format) ? multiply<std::int8_t>(data, rounds) : multiply<float>(data, rounds);
}

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ffnbench::cpu {

HWY_EXPORT(read_streams);
HWY_EXPORT(products);

std::uint32_t read_memory(const std::byte* data, std::int64_t bytes, int streams) {
  return HWY_DYNAMIC_DISPATCH(read_streams)(data, bytes, streams);
}

MultiplyResult multiply_as(Format format, const std::byte* operands, std::int64_t rounds) {
  return HWY_DYNAMIC_DISPATCH(products)(format, operands, rounds);
}

}  // namespace ffnbench::cpu
#endif
