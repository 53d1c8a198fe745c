// The activation and the gate, where a library product cannot apply them. Bound by memory: 16 bytes a thread.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/values.cuh"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBytesPerThread = 16;

template <NumberFormat kFormat>
__global__ void __launch_bounds__(kThreads) apply(Elementwise work) {
  using Element = Stored<kFormat>;
  constexpr unsigned kCount = kBytesPerThread / sizeof(Element);
  // A slice has fewer than 2³¹ elements, and 32-bit division is several times faster.
  const unsigned index = (blockIdx.x * kThreads + threadIdx.x) * kCount;
  const auto columns = static_cast<unsigned>(work.columns);
  const unsigned token = index / columns;
  if (token >= work.tokens) return;
  const std::int64_t at = token * work.stride + index % columns;

  float values[kCount];
  float multipliers[kCount];
  load_values(values, reinterpret_cast<const Element*>(work.in) + at);
  if (work.multiplier != nullptr) load_values(multipliers, reinterpret_cast<const Element*>(work.multiplier) + at);
  activate(work.activation, values);
  if (work.multiplier != nullptr) {
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) values[i] *= multipliers[i];
  }
  store_values(reinterpret_cast<Element*>(work.out) + index, values);
}

}  // namespace

void launch_elementwise(const Elementwise& work, cudaStream_t stream) {
  const auto kernel = work.format == NumberFormat::f32   ? apply<NumberFormat::f32>
                      : work.format == NumberFormat::f16 ? apply<NumberFormat::f16>
                                                         : apply<NumberFormat::bf16>;
  const std::int64_t bytes = work.tokens * work.columns * bytes_of(work.format);
  launch_kernel(kernel, ceil_div(bytes, kThreads * kBytesPerThread), kThreads, work, stream);
}

}  // namespace ffnbench::cuda
