#pragma once

#include <cstddef>
#include <cstdint>

#include "ffn/precision.h"

// Loops that do nothing but run one core at a limit, in the widest vectors that it has. All data is aligned to 64
// bytes. Each returns a value that depends on all of its work, so that the compiler keeps that work.
namespace ffnbench::cpu {

inline constexpr std::int64_t kReadGranule = 4096;  // `bytes` is a multiple of this

// Reads from several places at once, which keeps more loads in flight than one stream does on many cores.
std::uint32_t read_memory(const std::byte* data, std::int64_t bytes, int streams);

struct MultiplyResult {
  double flops;
  float sum;
};

inline constexpr std::int64_t kMultiplyBytes = 14336;  // of random operands, which stay in the first-level cache

// The inner loop of a matrix product, `rounds` times over the operands. Real data matters: it draws more power.
// It multiplies bytes for a quantised format, bf16 for bf16, and else f32.
MultiplyResult multiply_as(WeightFormat format, const std::byte* operands, std::int64_t rounds);

}  // namespace ffnbench::cpu
