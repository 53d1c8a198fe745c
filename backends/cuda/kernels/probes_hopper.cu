// Hopper's tensor cores reach their peak only through `wgmma`. Each group of four warps multiplies 64 rows of A, from
// its registers, by all of B, from shared memory. All warps hold the same 16 rows.

#include <stdexcept>

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/multiply_probe.cuh"

namespace ffnbench::cuda {
namespace {

template <Precision kPrecision>
__global__ void __launch_bounds__(kProbeThreads) multiply_in_warpgroups(ProbeOperands operands) {
  static_assert(kProbeThreads == 2 * kOperandRows, "a thread copies half a row of B");
  auto& b = shared_memory<uint4[kOperandRows / 8][2][8]>();
  const unsigned row = threadIdx.x / 2;
  b[row / 8][threadIdx.x % 2][row % 8] = reinterpret_cast<const uint4*>(operands.words)[kProbeThreads + threadIdx.x];
  const uint4 a = operands.a_fragment(0);
  publish_to_tensor_cores();
  __syncthreads();

  SumOf<kPrecision> sums[64] = {};
  constexpr int kInFlight = 16;  // while a group waits for its last, the other groups keep the tensor cores busy
#pragma unroll 1
  for (int round = 0; round < probe_rounds(kPrecision); round += kInFlight) {
    start_warpgroup_mmas(sums);
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) warpgroup_mma<kPrecision>(sums, a, b);
    finish_warpgroup_mmas(sums);
  }
  float total = 0;
#pragma unroll
  for (const auto sum : sums) total += fabsf(static_cast<float>(sum));
  operands.leave_total(total);
}

}  // namespace

MultiplyProbe warpgroup_probe(Precision precision) {
  return with_precision(precision, [](auto known) -> MultiplyProbe {
    constexpr Precision kPrecision = multiplied_in(decltype(known)::value);
    if constexpr (kPrecision == Precision::f32) {
      throw std::invalid_argument("tensor cores have no true f32");
    } else {
      return {"wgmma",
              16,
              kOperandRows,
              kOperandRowBytes / element_bytes(traits_of(kPrecision).weights),
              probe_rounds(kPrecision),
              launch_probe<multiply_in_warpgroups<kPrecision>>};
    }
  });
}

}  // namespace ffnbench::cuda
