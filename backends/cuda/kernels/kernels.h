#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cuda/kernels/candidates.h"

// The launchers of our own kernels: all that host code sees of them.
namespace ffnbench::cuda {

// Calls `choose` with the precision as a constant that templates can take.
template <int kIndex = 0, typename Choose>
auto with_precision(Precision precision, Choose choose) {
  constexpr auto kPrecision = static_cast<Precision>(kIndex);
  if constexpr (kIndex + 1 < kFormatCount) {
    if (precision != kPrecision) return with_precision<kIndex + 1>(precision, choose);
  }
  return choose(std::integral_constant<Precision, kPrecision>());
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

// For programmatic dependent launch, in which a consumer starts while its producer still runs. The first kernel of a
// pass has no producer, or passes would overlap.
struct Position {
  bool has_producer = false;  // once that kernel has ended, everything that this one reads is written
  bool has_consumer = false;
};

struct Launch {
  ProjectionShape shape;
  ProjectionData data;
  Card card;
  Position position;
  cudaStream_t stream;

  bool may_start_early() const { return position.has_producer && card.has_dependent_launch(); }
};

void launch_streaming(const Launch& launch, StreamingKernel kernel);

// Where has_tiled_kernel. Each is defined in a file of its own, so that they compile side by side.
template <Precision kPrecision>
void launch_tiled_in(const Launch& launch, TiledKernel kernel);

// Tokens in f16, of the launch's shape, become codes with a scale for each token.
struct Quantising {
  const std::byte* values;
  std::int64_t real_inputs;
  std::byte* codes;
  float* scales;
};

void launch_quantise(const Launch& launch, const Quantising& tokens);

// The weights, from fragments in a block format, become rows of f16.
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
struct ElementwiseLaunch {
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

void launch_elementwise(const ElementwiseLaunch& work, cudaStream_t stream);

// With the gradient of that result in `out`, replaces `in` and `multiplier` with their own gradients.
void launch_gradients(const ElementwiseLaunch& work, cudaStream_t stream);

// Whether this build has machine code that a card of that compute capability runs.
bool is_built_for(int capability);

}  // namespace ffnbench::cuda
