#pragma once

#include <vector_types.h>

#include <cstddef>
#include <span>

#include "formats/formats.h"

namespace ffnbench::emulation {

// tf32 is the upper 19 bits of an f32.
enum class Operand { f32, tf32, f16, bf16, s8, e4m3 };

constexpr int bytes_of(Operand type) { return type <= Operand::tf32 ? 4 : type <= Operand::bf16 ? 2 : 1; }

constexpr Operand operand_of(Precision precision) {
  switch (precision) {
    case Precision::tf32: return Operand::tf32;
    case Precision::bf16: return Operand::bf16;
    case Precision::int8: return Operand::s8;
    case Precision::fp8: return Operand::e4m3;
    default: return Operand::f16;
  }
}

void decode(Operand type, const void* stored, std::span<float> values);

// One lane's part in `mma.sync` with shape m16n8 and 32 bytes of depth. `sums` is four floats, or for s8 four ints.
void mma(Operand type, void* sums, uint4 a, uint2 b);

// The same for `wgmma` with shape m64n128, of which each warp has 16 rows. `b` is in shared memory, without swizzling.
void warpgroup_mma(Operand type, void* sums, uint4 a, const void* b, std::size_t bytes_along_depth,
                   std::size_t bytes_to_next_rows);

}  // namespace ffnbench::emulation
