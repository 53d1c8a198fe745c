#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

#include "cuda/kernels/values.cuh"

// Every instruction that we use and C++ has no word for. tests/emulation has a stand-in for this file.
namespace ffnbench::cuda {

// The block's one variable of this type in shared memory.
template <typename Storage>
__device__ inline Storage& shared_memory() {
  __shared__ Storage storage;
  return storage;
}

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

// As `mma` in fp8, with a power of two as the scale of each row and column, here always 1. For sm_120a alone.
__device__ inline void block_scaled_mma(float (&sums)[4], uint4 a, uint2 b) {
  constexpr unsigned kExponentOfOne = 127;
  asm volatile(
      "mma.sync.aligned.kind::mxf8f6f4.block_scale.scale_vec::1X.m16n8k32.row.col.f32.e4m3.e4m3.f32.ue8m0"
      " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3}, {%10}, {0,0}, {%10}, {0,0};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(kExponentOfOne));
}

// The rest is for sm_90a alone.

// Tensor cores read shared memory by a path of their own, which sees a thread's stores only after this.
__device__ inline void publish_to_tensor_cores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Keeps the compiler from moving any use of the sums across this point.
template <typename Sum>
__device__ inline void pin(Sum (&sums)[64]) {
#pragma unroll
  for (Sum& sum : sums) {
    if constexpr (std::is_same_v<Sum, int>) {
      asm volatile("" : "+r"(sum)::"memory");
    } else {
      asm volatile("" : "+f"(sum)::"memory");
    }
  }
}

template <typename Sum>
__device__ inline void start_warpgroup_mmas(Sum (&sums)[64]) {
  pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

template <typename Sum>
__device__ inline void finish_warpgroup_mmas(Sum (&sums)[64]) {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums);
}

// Starts sums[64 × 128] += a[64 × k] · b[128 × k]ᵀ across four warps, where k is 32 bytes. Each warp has 16 rows of
// `a`, and its sums are those of sixteen `mma`s side by side. `b` is in shared memory, as [8 rows][half of k][row].
template <Precision kPrecision>
__device__ inline void warpgroup_mma(SumOf<kPrecision> (&sums)[64], uint4 a, const uint4 (&b)[16][2][8]) {
  // In units of 16 bytes: the address, the step along k, and the step to the next 8 rows.
  const std::uint64_t descriptor = __cvta_generic_to_shared(b) >> 4 | std::uint64_t{8} << 16 | std::uint64_t{16} << 32;
#define FFNBENCH_EIGHT(in, i)                                                                                        \
  in(sums[i]), in(sums[i + 1]), in(sums[i + 2]), in(sums[i + 3]), in(sums[i + 4]), in(sums[i + 5]), in(sums[i + 6]), \
      in(sums[i + 7])
#define FFNBENCH_WGMMA(types, options, in)                                                                      \
  asm volatile("{ .reg .pred add; setp.eq.b32 add, 0, 0; wgmma.mma_async.sync.aligned.m64n128" types            \
               " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"       \
               "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"       \
               "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"                      \
               " {%64,%65,%66,%67}, %68, add" options "; }"                                                     \
               : FFNBENCH_EIGHT(in, 0), FFNBENCH_EIGHT(in, 8), FFNBENCH_EIGHT(in, 16), FFNBENCH_EIGHT(in, 24),  \
                 FFNBENCH_EIGHT(in, 32), FFNBENCH_EIGHT(in, 40), FFNBENCH_EIGHT(in, 48), FFNBENCH_EIGHT(in, 56) \
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(descriptor))
  // The options are the signs of a and b, and in 16 bits whether b is transposed.
  if constexpr (kPrecision == Precision::tf32) {
    FFNBENCH_WGMMA("k8.f32.tf32.tf32", ", 1, 1", "+f");
  } else if constexpr (kPrecision == Precision::bf16) {
    FFNBENCH_WGMMA("k16.f32.bf16.bf16", ", 1, 1, 0", "+f");
  } else if constexpr (kPrecision == Precision::int8) {
    FFNBENCH_WGMMA("k32.s32.s8.s8", "", "+r");
  } else if constexpr (kPrecision == Precision::fp8) {
    FFNBENCH_WGMMA("k32.f32.e4m3.e4m3", ", 1, 1", "+f");
  } else {
    FFNBENCH_WGMMA("k16.f32.f16.f16", ", 1, 1, 0", "+f");
  }
#undef FFNBENCH_WGMMA
#undef FFNBENCH_EIGHT
}

}  // namespace ffnbench::cuda
