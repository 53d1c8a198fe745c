// Kernels that do nothing but run the card at one of its limits.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/ptx.cuh"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kLoadsInFlight = 8;
constexpr int kBlocksPerMultiprocessor = 4;  // of the multiply probe
constexpr int kRounds = 2048;
constexpr int kSide = 4;  // a lane multiplies kSide operands by kSide others
constexpr unsigned kNever = 0x7FC12345;

struct Arguments {
  const uint4* data;
  std::int64_t count;
  unsigned* sink;
};

__global__ void __launch_bounds__(kThreads) read_all(Arguments a) {
  const std::int64_t first = std::int64_t{blockIdx.x} * kThreads * kLoadsInFlight + threadIdx.x;
  uint4 values[kLoadsInFlight] = {};
#pragma unroll
  for (int i = 0; i < kLoadsInFlight; ++i) {
    stream_load(values[i], a.data + first + i * kThreads, first + i * kThreads < a.count);
  }
  unsigned seen = 0;
#pragma unroll
  for (const uint4& value : values) seen ^= value.x ^ value.y ^ value.z ^ value.w;
  if (seen == kNever) *a.sink = seen;
}

template <Precision kPrecision>
__global__ void __launch_bounds__(kThreads) multiply(Arguments a) {
  uint4 left[kSide];
  uint4 right[kSide];
#pragma unroll
  for (int i = 0; i < kSide; ++i) {
    left[i] = a.data[2 * i * kThreads + threadIdx.x];
    right[i] = a.data[(2 * i + 1) * kThreads + threadIdx.x];
  }
  SumOf<kPrecision> sums[kSide][kSide][4] = {};
#pragma unroll 2
  for (int round = 0; round < kRounds; ++round) {
#pragma unroll
    for (int i = 0; i < kSide * kSide; ++i) {
      const uint4 l = left[i / kSide];
      const uint4 r = right[i % kSide];
      auto& sum = sums[i / kSide][i % kSide];
      if constexpr (kPrecision == Precision::f32) {
        sum[0] = fmaf(__uint_as_float(l.x), __uint_as_float(r.x), sum[0]);
        sum[1] = fmaf(__uint_as_float(l.x), __uint_as_float(r.y), sum[1]);
        sum[2] = fmaf(__uint_as_float(l.y), __uint_as_float(r.x), sum[2]);
        sum[3] = fmaf(__uint_as_float(l.y), __uint_as_float(r.y), sum[3]);
      } else {
        mma<kPrecision>(sum, l, {r.x, r.y});
      }
    }
  }
  float total = 0;
#pragma unroll
  for (int i = 0; i < kSide * kSide * 4; ++i) total += sums[i / 4 / kSide][i / 4 % kSide][i % 4];
  if (__float_as_uint(total) == kNever) *a.sink = kNever;
}

static_assert(2 * kSide * kThreads * sizeof(uint4) == kMultiplyProbeBytes);

}  // namespace

void launch_read_probe(const std::byte* data, std::int64_t bytes, std::byte* sink, cudaStream_t stream) {
  const Arguments arguments{reinterpret_cast<const uint4*>(data), bytes / 16, reinterpret_cast<unsigned*>(sink)};
  launch_kernel(read_all, ceil_div(arguments.count, kThreads * kLoadsInFlight), kThreads, arguments, stream);
}

void launch_multiply_probe(Precision precision, const std::byte* operands, std::byte* sink, const Card& card,
                           cudaStream_t stream) {
  const auto kernel =
      with_precision(precision, [](auto known) { return multiply<multiplied_in(decltype(known)::value)>; });
  const Arguments arguments{reinterpret_cast<const uint4*>(operands), 0, reinterpret_cast<unsigned*>(sink)};
  launch_kernel(kernel, card.multiprocessors * kBlocksPerMultiprocessor, kThreads, arguments, stream);
}

double multiply_probe_flops(Precision precision, const Card& card) {
  // Each of a lane's sums gains this many products at a time.
  const int depth = precision == Precision::f32 ? 1 : kStepBytes / element_bytes(traits_of(precision).weights);
  return 2.0 * card.multiprocessors * kBlocksPerMultiprocessor * kThreads * kRounds * kSide * kSide * 4 * depth;
}

}  // namespace ffnbench::cuda
