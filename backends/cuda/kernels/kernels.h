#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cuda/candidates.h"

// The launchers of our own kernels: all that host code sees of them.
namespace ffnbench::cuda {

// Calls `choose` with the precision as a constant that templates can take.
template <typename Choose>
auto with_precision(Precision precision, Choose choose) {
  switch (precision) {
    case Precision::tf32: return choose(std::integral_constant<Precision, Precision::tf32>());
    case Precision::f16: return choose(std::integral_constant<Precision, Precision::f16>());
    case Precision::bf16: return choose(std::integral_constant<Precision, Precision::bf16>());
    case Precision::int8: return choose(std::integral_constant<Precision, Precision::int8>());
    case Precision::fp8: return choose(std::integral_constant<Precision, Precision::fp8>());
    case Precision::q8_0: return choose(std::integral_constant<Precision, Precision::q8_0>());
    case Precision::q4_0: return choose(std::integral_constant<Precision, Precision::q4_0>());
    case Precision::f32: break;
  }
  return choose(std::integral_constant<Precision, Precision::f32>());
}

// On the device.
struct ProjectionData {
  const std::byte* weights;  // in the layout that the kernel takes
  const std::byte* scales;   // of quantised weights: see weight_layout.h
  const std::byte* bias;     // [gate | up] in plain order, or null
  const std::byte* in;       // [tokens, inputs]; in int8 and fp8 as codes
  const float* token_scales;
  std::byte* out;  // [tokens, outputs]
};

// Where a kernel stands in its pass. The first must not start early, or passes would overlap.
struct Position {
  bool has_forerunner = false;  // whose end vouches for all that this kernel reads
  bool has_follower = false;
};

struct Launch {
  ProjectionShape shape;
  ProjectionData data;
  Card card;
  Position position;
  cudaStream_t stream;

  bool may_start_early() const { return position.has_forerunner && card.has_dependent_launch(); }
};

void launch_streaming(const Launch& launch, StreamingKernel kernel);

// Where has_tiled_kernel. Each is defined in a file of its own, so that they compile side by side.
template <Precision kPrecision>
void launch_tiled_in(const Launch& launch, TiledKernel kernel);

// `data.in` in f16 becomes codes, with a scale for each token.
void launch_quantise(const Launch& launch, std::byte* codes, float* token_scales);

// The weights, from fragments of q8_0 or q4_0, become rows of f16.
void launch_unpack(const Launch& launch, std::byte* rows);

// The library leaves the sums of int8 codes in 32 bits, and those of fp8 codes in f16, times a factor that keeps them
// in its range.
constexpr std::int64_t sum_bytes(Precision precision) { return precision == Precision::int8 ? 4 : 2; }
inline constexpr float kFp8SumFactor = 0x1p-16F;

// In the stored format or, given scales, sums of codes that still need those and the bias.
struct Values {
  std::byte* data = nullptr;
  const float* row_scales = nullptr;
  const std::byte* bias = nullptr;
};

// out = act(in) ⊙ multiplier, over [tokens, columns]. `out` is dense, and may be one of the others.
struct Elementwise {
  Precision precision;
  Activation activation;
  Activation gate;  // the block's, which may clamp the multiplier
  std::int64_t tokens;
  std::int64_t columns;
  std::int64_t stride;  // between the rows of `in`, and of `multiplier`
  Values in;
  Values multiplier;  // or empty
  const float* token_scales;
  std::byte* out;
};

void launch_elementwise(const Elementwise& work, cudaStream_t stream);

// With the gradient of that result in `out`, replaces `in` and `multiplier` with their own gradients.
void launch_gradients(const Elementwise& work, cudaStream_t stream);

// Whether this build has machine code that a card of that compute capability runs.
bool is_built_for(int capability);

}  // namespace ffnbench::cuda
