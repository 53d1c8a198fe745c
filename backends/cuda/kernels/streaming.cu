// A projection for a few tokens, bound by memory. Each block streams one tile of 16 weight rows straight from memory
// into its lanes' registers, with its warps splitting the inputs; they add their sums through shared memory. The
// tokens, being small, come through the caches.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/ptx.cuh"
#include "cuda/kernels/values.cuh"

namespace ffnbench::cuda {
namespace {

constexpr int kMaxWarps = 16;
constexpr int kStepBytes = 32;  // of each row and token: 8 bytes for each lane of a quad

struct Arguments {
  ProjectionData data;
  int tokens;
  int steps;
  int outputs;
  Activation activation;
  bool gated;
  bool has_follower;
};

// Both kinds of sums end up as a tensor core leaves them: for each group of 8 tokens, a lane has tokens 2q and 2q + 1
// of rows r and r + 8. A lane reads the inputs of kLoads tokens in each step.
template <Precision kPrecision, int kTokens>
struct TensorSums {
  static constexpr int kLoads = kTokens / 8;
  static __device__ int token_of(int load, int lane) { return load * 8 + lane / 4; }

  __device__ void add(uint4 weights, const uint2 (&inputs)[kLoads]) {
    if constexpr (kPrecision == Precision::tf32) {
      weights = {round_to_tf32(weights.x), round_to_tf32(weights.z), round_to_tf32(weights.y),
                 round_to_tf32(weights.w)};
    }
#pragma unroll
    for (int group = 0; group < kLoads; ++group) {
      uint2 input = inputs[group];
      if constexpr (kPrecision == Precision::tf32) input = {round_to_tf32(input.x), round_to_tf32(input.y)};
      mma<kPrecision>(sums[group], weights, input);
    }
  }

  __device__ float4 result(int group, int /*lane*/) const {
    return {sums[group][0], sums[group][1], sums[group][2], sums[group][3]};
  }

  float sums[kLoads][4] = {};
};

template <int kTokens>
struct ScalarSums {
  static constexpr int kLoads = kTokens;
  static __device__ int token_of(int load, int /*lane*/) { return load; }

  __device__ void add(uint4 weights, const uint2 (&inputs)[kLoads]) {
#pragma unroll
    for (int token = 0; token < kTokens; ++token) {
      const float first = __uint_as_float(inputs[token].x);
      const float second = __uint_as_float(inputs[token].y);
      upper[token] = fmaf(__uint_as_float(weights.y), second, fmaf(__uint_as_float(weights.x), first, upper[token]));
      lower[token] = fmaf(__uint_as_float(weights.w), second, fmaf(__uint_as_float(weights.z), first, lower[token]));
    }
  }

  static __device__ float sum_of_quad(float value) {
    value += __shfl_xor_sync(~0U, value, 1);
    return value + __shfl_xor_sync(~0U, value, 2);
  }

  __device__ float4 result(int group, int lane) const {
    float mine[4] = {};
#pragma unroll
    for (int i = 0; i < (kTokens < 8 ? kTokens : 8); ++i) {
      const float upper_total = sum_of_quad(upper[group * 8 + i]);
      const float lower_total = sum_of_quad(lower[group * 8 + i]);
      if (i / 2 == lane % 4) {
        mine[i % 2] = upper_total;
        mine[2 + i % 2] = lower_total;
      }
    }
    return {mine[0], mine[1], mine[2], mine[3]};
  }

  float upper[kTokens] = {};
  float lower[kTokens] = {};
};

template <Precision kPrecision, int kTokens, int kDepth>
__global__ void __launch_bounds__(kMaxWarps * 32) project(Arguments a) {
  using Element = Stored<traits_of(kPrecision).storage>;
  using Sums = std::conditional_t<kPrecision == Precision::f32, ScalarSums<kTokens>, TensorSums<kPrecision, kTokens>>;
  constexpr int kGroups = (kTokens + 7) / 8;
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const int warps = blockDim.x / 32;
  const int share = (a.steps + warps - 1) / warps;
  const int first_step = min(warp * share, a.steps);
  const int steps = min(share, a.steps - first_step);

  // Weights do not depend on the kernel before, so their first loads start ahead of the wait.
  const uint4* stream =
      reinterpret_cast<const uint4*>(a.data.weights) + (std::int64_t{blockIdx.x} * a.steps + first_step) * 32 + lane;
  uint4 weights[kDepth] = {};
#pragma unroll
  for (int i = 0; i < kDepth; ++i) stream_load(weights[i], stream + i * 32, i < steps);
  // The outputs that rows r and r + 8 belong to: one and the same in a gated tile.
  const int upper_output = blockIdx.x * (a.gated ? 8 : 16) + lane / 4;
  const int lower_output = upper_output + (a.gated ? 0 : 8);
  const auto* bias = reinterpret_cast<const Element*>(a.data.bias);
  const Element upper_bias = bias != nullptr ? bias[upper_output] : Element(0.0F);
  const Element lower_bias = bias != nullptr ? bias[lower_output + (a.gated ? a.outputs : 0)] : Element(0.0F);
  if (a.has_follower) let_next_kernel_start();
  wait_for_previous_kernel();

  // Lanes past the last token repeat it, and their sums are dropped.
  const uint2* in = reinterpret_cast<const uint2*>(a.data.in) + first_step * 4 + lane % 4;
  const auto token_start = [&](int load) { return min(Sums::token_of(load, lane), a.tokens - 1) * a.steps * 4; };
  Sums sums;
  for (int step = 0; step < steps; step += kDepth) {
    uint2 inputs[kDepth][Sums::kLoads];  // zero past the end, where the weights are stale
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
#pragma unroll
      for (int load = 0; load < Sums::kLoads; ++load) {
        inputs[i][load] = step + i < steps ? in[token_start(load) + (step + i) * 4] : uint2{0, 0};
      }
    }
    stream += kDepth * 32;
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      sums.add(weights[i], inputs[i]);
      stream_load(weights[i], stream + i * 32, step + kDepth + i < steps);
    }
  }

  __shared__ float4 partial[kGroups][kMaxWarps][32];
#pragma unroll
  for (int group = 0; group < kGroups; ++group) partial[group][warp][lane] = sums.result(group, lane);
  __syncthreads();
  for (int group = warp; group < kGroups; group += warps) {
    float upper[2] = {static_cast<float>(upper_bias), static_cast<float>(upper_bias)};
    float lower[2] = {static_cast<float>(lower_bias), static_cast<float>(lower_bias)};
    for (int i = 0; i < warps; ++i) {
      const float4 part = partial[group][i][lane];
      upper[0] += part.x, upper[1] += part.y, lower[0] += part.z, lower[1] += part.w;
    }
    activate(a.activation, upper);
    if (!a.gated) activate(a.activation, lower);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int token = group * 8 + lane % 4 * 2 + i;
      if (token >= a.tokens) continue;
      Element* out = reinterpret_cast<Element*>(a.data.out) + token * a.outputs;
      out[upper_output] = static_cast<Element>(a.gated ? upper[i] * lower[i] : upper[i]);
      if (!a.gated) out[lower_output] = static_cast<Element>(lower[i]);
    }
  }
}

// More tokens take more registers for each step, and so leave room for fewer steps in flight.
template <Precision kPrecision>
auto kernel_for(std::int64_t tokens, bool deep) {
  if constexpr (kPrecision == Precision::f32) {
    if (tokens == 1) return deep ? project<kPrecision, 1, 16> : project<kPrecision, 1, 8>;
    if (tokens <= 4) return project<kPrecision, 4, 8>;
    return tokens <= 8 ? project<kPrecision, 8, 4> : project<kPrecision, 16, 2>;
  } else {
    if (tokens <= 8) return deep ? project<kPrecision, 8, 16> : project<kPrecision, 8, 8>;
    return tokens <= 16 ? project<kPrecision, 16, 8> : project<kPrecision, 32, 6>;
  }
}

auto kernel_for(const ProjectionShape& shape, bool deep) {
  switch (shape.precision) {
    case Precision::tf32: return kernel_for<Precision::tf32>(shape.tokens, deep);
    case Precision::f16: return kernel_for<Precision::f16>(shape.tokens, deep);
    case Precision::bf16: return kernel_for<Precision::bf16>(shape.tokens, deep);
    case Precision::f32: break;
  }
  return kernel_for<Precision::f32>(shape.tokens, deep);
}

}  // namespace

void launch_streaming(const Launch& launch, StreamingKernel kernel) {
  const ProjectionShape& shape = launch.shape;
  const Arguments arguments{launch.data,
                            static_cast<int>(shape.tokens),
                            static_cast<int>(shape.bytes(shape.inputs) / kStepBytes),
                            static_cast<int>(shape.outputs),
                            shape.activation,
                            shape.gated,
                            launch.position == Position::first};
  launch_kernel(kernel_for(shape, kernel.deep), shape.weight_rows() / kPanelRows, kernel.warps * 32, arguments,
                launch.stream, launch.may_start_early());
}

}  // namespace ffnbench::cuda
