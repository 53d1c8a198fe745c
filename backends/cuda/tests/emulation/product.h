#pragma once

#include <cstdint>
#include <vector>

#include "cuda/tests/emulation/tensor_cores.h"

// The matrix product behind the stand-ins for cuBLASLt and for CUTLASS's main loop.
namespace ffnbench::emulation {

// `count` vectors of `depth` values. Either each is contiguous and they lie `stride` apart, or else the other way
// round.
struct Vectors {
  const void* data;
  std::int64_t count;
  std::int64_t stride;
  bool is_contiguous = true;
};

// The dot product of each vector of `left` with each of `right`, as [left][right]. Exact in s8. In tf32 it rounds.
std::vector<double> dot_products(Operand type, std::int64_t depth, const Vectors& left, const Vectors& right);

}  // namespace ffnbench::emulation
