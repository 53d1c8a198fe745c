#pragma once

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/probes.h"
#include "cuda/kernels/ptx.cuh"

// The multiply probes hold their operands in registers, so nothing but the arithmetic units bounds them.
namespace ffnbench::cuda {

inline constexpr int kOperandRowWords = kOperandRowBytes / 4;

struct ProbeOperands {
  const unsigned* words;
  float* totals;

  // A lane's part of the 16 rows of A from `row` on, or of 8 rows of B, as tensor cores take them.
  __device__ uint4 a_fragment(int row) const {
    const unsigned* own = words + (row + threadIdx.x % 32 / 4) * kOperandRowWords + threadIdx.x % 4;
    return {own[0], own[8 * kOperandRowWords], own[4], own[8 * kOperandRowWords + 4]};
  }
  __device__ uint2 b_fragment(int row) const {
    const unsigned* own = words + (kOperandRows + row + threadIdx.x % 32 / 4) * kOperandRowWords + threadIdx.x % 4;
    return {own[0], own[4]};
  }

  __device__ void leave_total(float total) const {
    for (int distance = 16; distance > 0; distance /= 2) total += __shfl_xor_sync(~0U, total, distance);
    if (threadIdx.x % 32 == 0) totals[blockIdx.x * kProbeWarps + threadIdx.x / 32] = total;
  }
};

template <auto kKernel>
void launch_probe(const std::byte* operands, float* totals, std::int64_t blocks, cudaStream_t stream) {
  launch_kernel(kKernel, blocks, kProbeThreads, ProbeOperands{reinterpret_cast<const unsigned*>(operands), totals},
                stream);
}

// A warp multiplies four tiles of A by four of B: enough independent sums to hide the instruction's latency.
template <Precision kPrecision, bool kBlockScaled>
__global__ void __launch_bounds__(kProbeThreads) multiply_tiles(ProbeOperands operands) {
  constexpr int kTileCount = 4;
  uint4 a[kTileCount];
  uint2 b[kTileCount];
#pragma unroll
  for (int i = 0; i < kTileCount; ++i) {
    a[i] = operands.a_fragment(16 * i);
    b[i] = operands.b_fragment(8 * i);
  }
  SumOf<kPrecision> sums[kTileCount * kTileCount][4] = {};
#pragma unroll 2
  for (int round = 0; round < probe_rounds(kPrecision); ++round) {
#pragma unroll
    for (int i = 0; i < kTileCount * kTileCount; ++i) {
      if constexpr (kBlockScaled) {
        block_scaled_mma(sums[i], a[i / kTileCount], b[i % kTileCount]);
      } else {
        mma<kPrecision>(sums[i], a[i / kTileCount], b[i % kTileCount]);
      }
    }
  }
  float total = 0;
#pragma unroll
  for (int i = 0; i < kTileCount * kTileCount * 4; ++i) total += fabsf(static_cast<float>(sums[i / 4][i % 4]));
  operands.leave_total(total);
}

template <Precision kPrecision, bool kBlockScaled = false>
MultiplyProbe tile_probe(const char* instruction) {
  return {instruction,
          64,
          32,
          kOperandRowBytes / element_bytes(traits_of(kPrecision).weights),
          probe_rounds(kPrecision),
          launch_probe<multiply_tiles<kPrecision, kBlockScaled>>};
}

}  // namespace ffnbench::cuda
