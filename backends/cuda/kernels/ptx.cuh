#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#include "ffn/precision.h"

// Every instruction that we use and C++ has no word for.
namespace ffnbench::cuda {

// For data that is read once: bypasses L1, and has L2 fetch whole lines. Leaves `value` alone unless `wanted`.
__device__ inline void stream_load(uint4& value, const uint4* address, bool wanted) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %5, 0;\n"
      "  @p ld.global.nc.L1::no_allocate.L2::128B.v4.u32 {%0,%1,%2,%3}, [%4]; }"
      : "+r"(value.x), "+r"(value.y), "+r"(value.z), "+r"(value.w)
      : "l"(address), "r"(static_cast<int>(wanted)));
}

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// Tensor cores would truncate, and that bias alone is past tf32's error bound.
__device__ inline unsigned round_to_tf32(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#endif
  return bits;
}

template <Precision kPrecision>
using SumOf = std::conditional_t<kPrecision == Precision::int8, int, float>;

// sums[16 × 8] += a[16 × k] · b[k × 8] across a warp, where k is 32 bytes. With r = lane / 4 and
// q = lane % 4, a lane's sums are columns 2q and 2q + 1 of row r and then of row r + 8. `a` holds row r in x and z,
// and row r + 8 in y and w; `b` holds column r; a.x and a.y meet b.x, and a.z and a.w meet b.y.
template <Precision kPrecision>
__device__ inline void mma(SumOf<kPrecision> (&sums)[4], uint4 a, uint2 b) {
#define FFNBENCH_MMA(shape, sum, type, in)                                         \
  asm volatile("mma.sync.aligned." shape ".row.col." sum "." type "." type "." sum \
               " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"            \
               : in(sums[0]), in(sums[1]), in(sums[2]), in(sums[3])                \
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))
#ifdef __CUDA_ARCH__
  if constexpr (__CUDA_ARCH__ < (kPrecision == Precision::fp8 ? 890 : 800)) {
    __trap();  // never offered on such a card
  } else if constexpr (kPrecision == Precision::tf32) {
    FFNBENCH_MMA("m16n8k8", "f32", "tf32", "+f");
  } else if constexpr (kPrecision == Precision::bf16) {
    FFNBENCH_MMA("m16n8k16", "f32", "bf16", "+f");
  } else if constexpr (kPrecision == Precision::int8) {
    FFNBENCH_MMA("m16n8k32", "s32", "s8", "+r");
  } else if constexpr (kPrecision == Precision::fp8) {
    FFNBENCH_MMA("m16n8k32", "f32", "e4m3", "+f");
  } else {
    FFNBENCH_MMA("m16n8k16", "f32", "f16", "+f");
  }
#endif
#undef FFNBENCH_MMA
}

}  // namespace ffnbench::cuda
