#pragma once

#include <cstdint>

#include "plan/projection_shape.h"

namespace ffnbench {
enum class Fusion;
}  // namespace ffnbench

// How a case is padded and sliced for the kernels.
namespace ffnbench::cuda {

// Every kernel turns a block format into f16 before it multiplies.
constexpr Precision multiplied_in(Precision precision) {
  return has_block_scales(precision) ? Precision::f16 : precision;
}

// Kernels, cuBLASLt's among them, index with 32 bits, so a batch whose activations pass this runs in slices.
inline constexpr std::int64_t kMostElements = INT32_MAX;

// Throws Unsupported for a width at which not even the smallest slice fits.
Constraints constraints_for(const Case& spec, Fusion fusion);

// Fully fused, and for one slice: what candidates are chosen by.
BlockShape block_shape(const Case& spec);

}  // namespace ffnbench::cuda
