// The scales, the activation and the gate, where a library product cannot apply them. Bound by memory: 16 bytes a
// thread.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/values.cuh"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBytesPerThread = 16;

template <Precision kPrecision>
__global__ void __launch_bounds__(kThreads) apply(Elementwise work) {
  using Element = Stored<traits_of(kPrecision).storage>;
  using Sum = std::conditional_t<kPrecision == Precision::int8, int, Element>;
  constexpr unsigned kCount = kBytesPerThread / sizeof(Element);
  // A slice has fewer than 2³¹ elements, and 32-bit division is several times faster.
  const unsigned index = (blockIdx.x * kThreads + threadIdx.x) * kCount;
  const auto columns = static_cast<unsigned>(work.columns);
  const unsigned token = index / columns;
  if (token >= work.tokens) return;
  const std::int64_t at = token * work.stride + index % columns;

  const auto load = [&](float (&values)[kCount], const Values& from) {
    if (!has_row_scales(traits_of(kPrecision).weights) || from.row_scales == nullptr) {
      return load_values(values, reinterpret_cast<const Element*>(from.data) + at);
    }
    load_values(values, reinterpret_cast<const Sum*>(from.data) + at);
    const float token_scale = work.token_scales[token] / (kPrecision == Precision::fp8 ? kFp8SumFactor : 1);
    scale_and_add(values, token_scale, from.row_scales, reinterpret_cast<const Element*>(from.bias), index % columns);
  };
  float values[kCount];
  float multipliers[kCount];
  load(values, work.in);
  if (work.multiplier.data != nullptr) load(multipliers, work.multiplier);
  activate(work.activation, values);
  if (work.multiplier.data != nullptr) apply_gates(work.gate, values, multipliers);
  store_values(reinterpret_cast<Element*>(work.out) + index, values);
}

}  // namespace

void launch_elementwise(const Elementwise& work, cudaStream_t stream) {
  const auto kernel = with_precision(work.precision, [](auto known) { return apply<decltype(known)::value>; });
  const std::int64_t bytes = work.tokens * work.columns * bytes_of(traits_of(work.precision).storage);
  launch_kernel(kernel, ceil_div(bytes, kThreads * kBytesPerThread), kThreads, work, stream);
}

}  // namespace ffnbench::cuda
