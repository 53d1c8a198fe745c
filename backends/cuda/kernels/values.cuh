#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "formats/formats.h"
#include "spec/block_type.h"

// What every epilogue does with a lane's few values: load, activate, store.
namespace ffnbench::cuda {

template <NumberFormat kFormat>
using Stored = std::conditional_t<kFormat == NumberFormat::f32, float,
                                  std::conditional_t<kFormat == NumberFormat::f16, __half, __nv_bfloat16>>;

template <Precision kPrecision>
using SumOf = std::conditional_t<kPrecision == Precision::int8, int, float>;

// Adjacent elements that move together, 16 bytes at a time.
template <typename Element, int kCount>
struct alignas(sizeof(Element) * kCount < 16 ? sizeof(Element) * kCount : 16) Packet {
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
    case Activation::clamped_swiglu: each([](float z) { return z > kSwigluLimit ? kSwigluLimit : z; }); [[fallthrough]];
    case Activation::quick_gelu: each([](float z) { return scaled_sigmoid(z, 1.702F * z); }); break;
    case Activation::silu: each([](float z) { return scaled_sigmoid(z, z); }); break;
    case Activation::sigmoid: each([](float z) { return scaled_sigmoid(1, z); }); break;
    case Activation::identity: break;
  }
}

// The derivative of `activate`.
__device__ inline float slope_of(Activation activation, float z) {
  const auto of_swish = [z](float t, float t_slope) {  // z·σ(t)
    const float share = scaled_sigmoid(1, t);
    return share * (1 + z * t_slope * (1 - share));
  };
  switch (activation) {
    case Activation::relu: return z > 0 ? 1 : 0;
    case Activation::relu2: return z < 0 ? 0 : 2 * z;
    case Activation::gelu: return 0.5F * (1 + erff(z * 0.70710678F)) + 0.39894228F * z * __expf(-0.5F * z * z);
    case Activation::gelu_tanh:
      return of_swish(1.59576912F * z * (1 + 0.044715F * z * z), 1.59576912F * (1 + 3 * 0.044715F * z * z));
    case Activation::clamped_swiglu: return z > kSwigluLimit ? 0 : of_swish(1.702F * z, 1.702F);
    case Activation::quick_gelu: return of_swish(1.702F * z, 1.702F);
    case Activation::silu: return of_swish(z, 1);
    case Activation::sigmoid: return scaled_sigmoid(1, z) * (1 - scaled_sigmoid(1, z));
    case Activation::identity: break;
  }
  return 1;
}

// `gates` are activated already, and become the products.
template <int kCount>
__device__ inline void apply_gates(Activation activation, float (&gates)[kCount], float (&values)[kCount]) {
  if (activation == Activation::clamped_swiglu) {
#pragma unroll
    for (float& up : values) up = (fabsf(up) > kSwigluLimit ? copysignf(kSwigluLimit, up) : up) + 1;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) gates[i] *= values[i];
}

// Takes sums of adjacent outputs to the values before activation. `row_scales` and `bias` may be null.
template <typename Element, int kCount>
__device__ inline void scale_and_add(float (&sums)[kCount], float token_scale, const float* row_scales,
                                     const Element* bias, int first) {
  float factors[kCount];
  if (row_scales != nullptr) {
    load_values(factors, row_scales + first);
#pragma unroll
    for (int i = 0; i < kCount; ++i) sums[i] *= factors[i] * token_scale;
  }
  if (bias != nullptr) {
    load_values(factors, bias + first);
#pragma unroll
    for (int i = 0; i < kCount; ++i) sums[i] += factors[i];
  }
}

// Pairs of block scales in one step of a tile of fragments, and the pair that a lane needs.
template <Format kFormat>
constexpr int kScalesInStep = has_block_scales(kFormat) ? 64 / bits_of(kFormat) : 0;

template <Format kFormat>
__device__ inline const __half2* block_scales_at(const std::byte* scales, std::int64_t step, int lane) {
  return reinterpret_cast<const __half2*>(scales) + step * kScalesInStep<kFormat> + lane * kScalesInStep<kFormat> / 32;
}

// The reader of integer codes: pair `index` of a word, as two f16 weights. OR-ing a code into the mantissa of the f16
// 1024 (0x6400) gives 1024 + code, with no conversion.
template <int kBits>
__device__ inline unsigned unpack_pair(unsigned word, int index, __half2 scale) {
  constexpr unsigned kMask = ((1U << kBits) - 1) * 0x00010001;
  const unsigned bits = (word >> (index * kBits) & kMask) | 0x64006400;
  const __half2 codes = __hsub2(reinterpret_cast<const __half2&>(bits), __float2half2_rn(1024 + (1 << (kBits - 1))));
  const __half2 weights = __hmul2(codes, scale);
  return reinterpret_cast<const unsigned&>(weights);
}

}  // namespace ffnbench::cuda
