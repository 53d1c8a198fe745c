// The probes that every card runs.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/multiply_probe.cuh"

namespace ffnbench::cuda {
namespace {

constexpr int kScalarRounds = 1024;  // beside which adding up the sums is nothing

struct ReadArguments {
  const uint4* data;
  std::uint32_t* sums;
};

__global__ void __launch_bounds__(kProbeThreads) read_all(ReadArguments a) {
  constexpr int kLoadsInFlight = kBytesReadByWarp / 32 / sizeof(uint4);
  const std::int64_t warp = std::int64_t{blockIdx.x} * kProbeWarps + threadIdx.x / 32;
  uint4 values[kLoadsInFlight] = {};
#pragma unroll
  for (int i = 0; i < kLoadsInFlight; ++i) {
    stream_load(values[i], a.data + (warp * kLoadsInFlight + i) * 32 + threadIdx.x % 32, true);
  }
  unsigned sum = 0;
#pragma unroll
  for (const uint4& value : values) sum += value.x + value.y + value.z + value.w;
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) a.sums[warp] = sum;
}

// A lane multiplies the first values of 8 rows of A by those of 8 rows of B.
__global__ void __launch_bounds__(kProbeThreads) multiply_scalars(ProbeOperands operands) {
  float a[8];
  float b[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    a[i] = __uint_as_float(operands.words[(threadIdx.x % 32 / 4 * 8 + i) * kOperandRowWords]);
    b[i] = __uint_as_float(operands.words[(kOperandRows + threadIdx.x % 4 * 8 + i) * kOperandRowWords]);
  }
  float sums[64] = {};
#pragma unroll 4
  for (int round = 0; round < kScalarRounds; ++round) {
#pragma unroll
    for (int i = 0; i < 64; ++i) sums[i] = fmaf(a[i / 8], b[i % 8], sums[i]);
  }
  float total = 0;
#pragma unroll
  for (const float sum : sums) total += fabsf(sum);
  operands.leave_total(total);
}

}  // namespace

void launch_read_probe(const std::byte* data, std::int64_t bytes, std::uint32_t* sums, cudaStream_t stream) {
  launch_kernel(read_all, bytes / kBytesReadByWarp / kProbeWarps, kProbeThreads,
                ReadArguments{reinterpret_cast<const uint4*>(data), sums}, stream);
}

MultiplyProbe warp_probe(Precision precision) {
  return with_precision(precision, [](auto known) {
    constexpr Precision kPrecision = multiplied_in(decltype(known)::value);
    if constexpr (kPrecision == Precision::f32) {
      return MultiplyProbe{"fma", 64, 32, 1, kScalarRounds, launch_probe<multiply_scalars>};
    } else {
      return tile_probe<kPrecision>("mma");
    }
  });
}

}  // namespace ffnbench::cuda
