#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "ffn/block_type.h"
#include "ffn/precision.h"

// What every epilogue does with a lane's few values: load, activate, store.
namespace ffnbench::cuda {

template <NumberFormat kFormat>
using Stored = std::conditional_t<kFormat == NumberFormat::f32, float,
                                  std::conditional_t<kFormat == NumberFormat::f16, __half, __nv_bfloat16>>;

// Adjacent elements that move as one access, of up to 16 bytes.
template <typename Element, int kCount>
struct alignas(sizeof(Element) * kCount) Packet {
  Element elements[kCount];
};

template <typename Element, int kCount>
__device__ inline void load_values(float (&values)[kCount], const Element* from) {
  const auto packet = *reinterpret_cast<const Packet<Element, kCount>*>(from);
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] = static_cast<float>(packet.elements[i]);
}

template <typename Element, int kCount>
__device__ inline void store_values(Element* to, const float (&values)[kCount]) {
  Packet<Element, kCount> packet;
#pragma unroll
  for (int i = 0; i < kCount; ++i) packet.elements[i] = static_cast<Element>(values[i]);
  *reinterpret_cast<Packet<Element, kCount>*>(to) = packet;
}

// scale · σ(z). The fast exponential and division are each within a few ulps where the result matters.
__device__ inline float scaled_sigmoid(float scale, float z) { return __fdividef(scale, 1 + __expf(-z)); }

// One switch serves several values, so that choosing at run time costs next to nothing.
template <int kCount>
__device__ inline void activate(Activation activation, float (&values)[kCount]) {
  const auto each = [&](auto function) {
#pragma unroll
    for (float& z : values) z = function(z);
  };
  switch (activation) {
    case Activation::relu: each([](float z) { return z < 0 ? 0 : z; }); break;  // fmaxf would hide a NaN
    case Activation::relu2: each([](float z) { return z < 0 ? 0 : z * z; }); break;
    case Activation::gelu: each([](float z) { return 0.5F * z * (1 + erff(z * 0.70710678F)); }); break;
    case Activation::gelu_tanh:  // (1 + tanh t) / 2 = σ(2t)
      each([](float z) { return scaled_sigmoid(z, 1.59576912F * z * (1 + 0.044715F * z * z)); });
      break;
    case Activation::quick_gelu: each([](float z) { return scaled_sigmoid(z, 1.702F * z); }); break;
    case Activation::silu: each([](float z) { return scaled_sigmoid(z, z); }); break;
    case Activation::sigmoid: each([](float z) { return scaled_sigmoid(1, z); }); break;
    case Activation::identity: break;
  }
}

}  // namespace ffnbench::cuda
