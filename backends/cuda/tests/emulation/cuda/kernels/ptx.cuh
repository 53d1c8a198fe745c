#pragma once

// Stands in for kernels/ptx.cuh.

#include "cuda/kernels/values.cuh"
#include "cuda/tests/emulation/tensor_cores.h"
#include "cuda/tests/emulation/threads.h"

namespace ffnbench::cuda {

template <typename Storage>
Storage& shared_memory() {
  static char key;
  return *static_cast<Storage*>(emulation::shared_variable(&key, sizeof(Storage)));
}

inline void stream_load(uint4& value, const uint4* address, bool wanted) {
  if (wanted) value = *address;
}

inline void let_next_kernel_start() {}  // the emulation starts it sooner still
inline void wait_for_previous_kernel() { emulation::wait_for_previous_grid(); }

// To nearest, with ties away from zero.
inline unsigned round_to_tf32(unsigned bits) {
  return std::isfinite(__uint_as_float(bits)) ? (bits + 0x1000) & ~0x1FFFU : bits;
}

template <Precision kPrecision>
void mma(SumOf<kPrecision> (&sums)[4], uint4 a, uint2 b) {
  emulation::mma(emulation::operand_of(kPrecision), sums, a, b);
}

inline void block_scaled_mma(float (&sums)[4], uint4 a, uint2 b) {
  if (emulation::model().capability != 120) emulation::trap(cudaErrorNoKernelImageForDevice, "this needs sm_120a");
  mma<Precision::fp8>(sums, a, b);
}

// Here a `wgmma` is complete when it returns.
inline void publish_to_tensor_cores() {}
void start_warpgroup_mmas(auto& /*sums*/) {}
void finish_warpgroup_mmas(auto& /*sums*/) {}

template <Precision kPrecision>
void warpgroup_mma(SumOf<kPrecision> (&sums)[64], uint4 a, const uint4 (&b)[16][2][8]) {
  emulation::warpgroup_mma(emulation::operand_of(kPrecision), sums, a, b, sizeof(b[0][0]), sizeof(b[0]));
}

}  // namespace ffnbench::cuda
