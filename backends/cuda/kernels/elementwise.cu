// The scales, the activation and the gate, where a library product cannot apply them, and their gradients. Bound by
// memory: 16 bytes a thread.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/values.cuh"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBytesPerThread = 16;

// A thread's values. A slice has fewer than 2³¹ elements, and 32-bit division is several times faster.
struct Place {
  __device__ Place(const ElementwiseLaunch& work, unsigned count)
      : dense((blockIdx.x * kThreads + threadIdx.x) * count),
        token(dense / static_cast<unsigned>(work.columns)),
        column(dense % static_cast<unsigned>(work.columns)),
        strided(token * work.stride + column) {}

  unsigned dense;
  unsigned token;
  unsigned column;
  std::int64_t strided;
};

template <Precision kPrecision>
__global__ void __launch_bounds__(kThreads) apply(ElementwiseLaunch work) {
  using Element = Stored<traits_of(kPrecision).storage>;
  using Sum = std::conditional_t<kPrecision == Precision::int8, int, Element>;
  constexpr unsigned kCount = kBytesPerThread / sizeof(Element);
  const Place place(work, kCount);
  if (place.token >= work.tokens) return;

  const auto load = [&](float (&values)[kCount], const Values& from) {
    if (!has_row_scales(traits_of(kPrecision).weights) || from.row_scales == nullptr) {
      return load_values(values, reinterpret_cast<const Element*>(from.data) + place.strided);
    }
    load_values(values, reinterpret_cast<const Sum*>(from.data) + place.strided);
    const float token_scale = work.token_scales[place.token] / (kPrecision == Precision::fp8 ? kFp8SumFactor : 1);
    scale_and_add(values, token_scale, from.row_scales, reinterpret_cast<const Element*>(from.bias), place.column);
  };
  float values[kCount];
  float multipliers[kCount];
  load(values, work.in);
  if (work.multiplier.data != nullptr) load(multipliers, work.multiplier);
  activate(work.activation, values);
  if (work.multiplier.data != nullptr) apply_gates(work.gate, values, multipliers);
  store_values(reinterpret_cast<Element*>(work.out) + place.dense, values);
}

template <NumberFormat kFormat>
__global__ void __launch_bounds__(kThreads) differentiate(ElementwiseLaunch work) {
  using Element = Stored<kFormat>;
  constexpr unsigned kCount = kBytesPerThread / sizeof(Element);
  const Place place(work, kCount);
  if (place.token >= work.tokens) return;

  auto* in = reinterpret_cast<Element*>(work.in.data) + place.strided;
  float values[kCount];
  float deltas[kCount];
  float gradients[kCount];
  load_values(values, in);
  load_values(deltas, reinterpret_cast<const Element*>(work.out) + place.dense);
#pragma unroll
  for (unsigned i = 0; i < kCount; ++i) gradients[i] = deltas[i] * slope_of(work.activation, values[i]);
  if (work.multiplier.data != nullptr) {
    auto* multiplier = reinterpret_cast<Element*>(work.multiplier.data) + place.strided;
    float ups[kCount];
    load_values(ups, multiplier);
    activate(work.activation, values);
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) {
      const bool is_clamped = work.gate == Activation::clamped_swiglu && fabsf(ups[i]) > kSwigluLimit;
      values[i] = is_clamped ? 0 : deltas[i] * values[i];
    }
    store_values(multiplier, values);
    apply_gates(work.gate, gradients, ups);
  }
  store_values(in, gradients);
}

void launch_over_values(void (*kernel)(ElementwiseLaunch), const ElementwiseLaunch& work, cudaStream_t stream) {
  const std::int64_t bytes = work.tokens * work.columns * bytes_of(traits_of(work.precision).storage);
  launch_kernel(kernel, ceil_div(bytes, kThreads * kBytesPerThread), kThreads, work, stream);
}

}  // namespace

void launch_elementwise(const ElementwiseLaunch& work, cudaStream_t stream) {
  const auto in_precision = [](auto known) { return apply<multiplied_in(decltype(known)::value)>; };
  launch_over_values(with_precision(work.precision, in_precision), work, stream);
}

void launch_gradients(const ElementwiseLaunch& work, cudaStream_t stream) {
  const auto in_format = [](auto known) { return differentiate<traits_of(decltype(known)::value).storage>; };
  launch_over_values(with_precision(work.precision, in_format), work, stream);
}

}  // namespace ffnbench::cuda
