#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/formats.h"

// Loops that do nothing but run one core at a limit, in the widest vectors that it has. All data is aligned to 64
// bytes. Each returns a sum over all of its work, which keeps the compiler from dropping any, and verifies it.
namespace ffnbench::cpu {

inline constexpr std::int64_t kReadGranule = 4096;  // `bytes` is a multiple of this

// Sums 32-bit words. Reads from several places at once, which keeps more loads in flight than one stream does on many
// cores.
std::uint32_t read_memory(const std::byte* data, std::int64_t bytes, int streams);

// The operands come in groups of `rows` vectors and then `columns` more, and each row is multiplied by each column.
struct MultiplyResult {
  double flops = 0;
  double sum = 0;  // of all products; for bytes, only its low 16 bits hold
  std::size_t lanes = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

inline constexpr std::int64_t kMultiplyBytes = 14336;  // of random operands, which stay in the first-level cache

// The inner loop of a matrix product, `rounds` times over the operands. Real data matters: it draws more power.
// It multiplies bytes of 0 to 127 for a quantised format, bf16 for bf16, and else f32.
MultiplyResult multiply_as(Format format, const std::byte* operands, std::int64_t rounds);

}  // namespace ffnbench::cpu
