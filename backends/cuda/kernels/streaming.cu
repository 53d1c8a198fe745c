// A projection for a few tokens, bound by memory. Each block streams its tiles of 16 weight rows straight from memory
// into its lanes' registers, with its warps splitting the inputs; they add their sums through shared memory. The
// tokens, being small, come through the caches. Blocks that share weights, for further tokens, run side by side.

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/lane_sums.cuh"
#include "cuda/kernels/launch.cuh"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

struct Arguments {
  ProjectionData data;
  int tokens;
  int steps;
  int outputs;
  Activation activation;
  bool gated;
  bool has_consumer;
};

// What a lane needs to finish rows r and r + 8 of a tile, whose outputs are one and the same in a gated tile.
template <Precision kPrecision>
struct RowPair {
  using Element = Stored<traits_of(kPrecision).storage>;
  static constexpr bool kScaled = has_row_scales(traits_of(kPrecision).weights);

  RowPair() = default;
  __device__ RowPair(const Arguments& a, int tile, int lane) : output(tile * (a.gated ? 8 : 16) + lane / 4) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int row = output + half * (a.gated ? a.outputs : 8);
      if (a.data.bias != nullptr) bias[half] = reinterpret_cast<const Element*>(a.data.bias)[row];
      if constexpr (kScaled) scales[half] = reinterpret_cast<const float*>(a.data.scales)[row];
    }
  }

  // `sums` is [row r, row r + 8][token, token + 1].
  __device__ void finish(const Arguments& a, int token, float (&sums)[2][2]) const {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const float token_scale = kScaled ? a.data.token_scales[min(token + i, a.tokens - 1)] : 1;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        sums[half][i] = fmaf(sums[half][i], scales[half] * token_scale, static_cast<float>(bias[half]));
      }
    }
    activate(a.activation, sums[0]);
    a.gated ? apply_gates(a.activation, sums[0], sums[1]) : activate(a.activation, sums[1]);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      if (token + i >= a.tokens) continue;
      Element* out = reinterpret_cast<Element*>(a.data.out) + (token + i) * a.outputs + output;
      out[0] = static_cast<Element>(sums[0][i]);
      if (!a.gated) out[8] = static_cast<Element>(sums[1][i]);
    }
  }

  int output = 0;
  Element bias[2] = {Element(0.0F), Element(0.0F)};
  float scales[2] = {1, 1};
};

template <Precision kPrecision, int kTokens, int kTiles, int kDepth>
__global__ void __launch_bounds__(most_warps(kTiles) * 32) project(Arguments a) {
  using Sums = std::conditional_t<kPrecision == Precision::f32, ScalarSums<kTokens>, TensorSums<kPrecision, kTokens>>;
  using Input = typename Sums::Input;
  constexpr Format kFormat = traits_of(kPrecision).weights;
  constexpr int kGroups = (kTokens + 7) / 8;
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const int warps = blockDim.x / 32;
  const int share = (a.steps + warps - 1) / warps;
  const int first_step = min(warp * share, a.steps);
  const int steps = min(share, a.steps - first_step);
  const int token_blocks = kTiles == 1 ? 1 : (a.tokens + kTokens - 1) / kTokens;
  const int first_token = blockIdx.x % token_blocks * kTokens;
  const int first_tile = blockIdx.x / token_blocks * kTiles;

  const std::int64_t start = std::int64_t{first_tile} * a.steps + first_step;
  const uint4* stream = reinterpret_cast<const uint4*>(a.data.weights) + start * 32 + lane;
  const __half2* scale_stream = block_scales_at<kFormat>(a.data.scales, start, lane);
  uint4 weights[kDepth][kTiles] = {};
  __half2 scales[kDepth][kTiles] = {};
  const auto fetch = [&](int i, bool wanted) {
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) {
      const std::int64_t step = std::int64_t{tile} * a.steps + i;
      stream_load(weights[i][tile], stream + step * 32, wanted);
      if (has_block_scales(kFormat) && wanted) scales[i][tile] = scale_stream[step * kScalesInStep<kFormat>];
    }
  };

  // Weights do not depend on the kernel before, so their first loads start ahead of the wait.
#pragma unroll
  for (int i = 0; i < kDepth; ++i) fetch(i, i < steps);
  RowPair<kPrecision> rows[kTiles];
#pragma unroll
  for (int tile = 0; tile < kTiles; ++tile) rows[tile] = {a, first_tile + tile, lane};
  if (a.has_consumer) let_next_kernel_start();
  wait_for_previous_kernel();

  // Lanes past the last token repeat it, and their sums are dropped.
  const Input* in = reinterpret_cast<const Input*>(a.data.in) + first_step * 4 + lane % 4;
  const auto token_start = [&](int load) {
    return min(first_token + Sums::token_of(load, lane), a.tokens - 1) * a.steps * 4;
  };
  Sums sums[kTiles];
  for (int step = 0; step < steps; step += kDepth) {
    Input inputs[kDepth][Sums::kLoads];  // zero past the end, where the weights are stale
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
#pragma unroll
      for (int load = 0; load < Sums::kLoads; ++load) {
        inputs[i][load] = step + i < steps ? in[token_start(load) + (step + i) * 4] : Input{};
      }
    }
    stream += kDepth * 32;
    scale_stream += kDepth * kScalesInStep<kFormat>;
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
#pragma unroll
      for (int tile = 0; tile < kTiles; ++tile) sums[tile].add(weights[i][tile], scales[i][tile], inputs[i]);
      fetch(i, step + kDepth + i < steps);
    }
  }

  auto& partial = shared_memory<float4[kGroups][most_warps(kTiles)][32]>();
#pragma unroll
  for (int tile = 0; tile < kTiles; ++tile) {
    if (tile > 0) __syncthreads();
#pragma unroll
    for (int group = 0; group < kGroups; ++group) partial[group][warp][lane] = sums[tile].result(group, lane);
    __syncthreads();
#pragma unroll 1
    for (int group = warp; group < kGroups; group += warps) {
      float totals[2][2] = {};
      for (int i = 0; i < warps; ++i) {
        const float4 part = partial[group][i][lane];
        totals[0][0] += part.x, totals[0][1] += part.y, totals[1][0] += part.z, totals[1][1] += part.w;
      }
      rows[tile].finish(a, first_token + group * 8 + lane % 4 * 2, totals);
    }
  }
}

// More tokens and tiles take more registers for each step, and so leave room for fewer steps in flight. So do fewer
// bits, since a step then spans more inputs.
template <Precision kPrecision>
auto kernel_for(std::int64_t tokens, StreamingKernel kernel) {
  constexpr Format kFormat = traits_of(kPrecision).weights;
  if constexpr (kPrecision == Precision::f32) {
    if (tokens == 1) return kernel.deep ? project<kPrecision, 1, 1, 16> : project<kPrecision, 1, 1, 8>;
    if (tokens <= 4) return project<kPrecision, 4, 1, 8>;
    return tokens <= 8 ? project<kPrecision, 8, 1, 4> : project<kPrecision, 16, 1, 2>;
  } else if constexpr (!is_quantised(kFormat)) {
    if (tokens <= 8) return kernel.deep ? project<kPrecision, 8, 1, 16> : project<kPrecision, 8, 1, 8>;
    return tokens <= 16 ? project<kPrecision, 16, 1, 8> : project<kPrecision, 32, 1, 6>;
  } else {
    constexpr int kDepth = has_block_scales(kFormat) ? 4
                           : kFormat == Format::fp8  ? 6
                                                     : 8;  // on Hopper, fp8 takes registers as f16
    if (kernel.tiles == 1)
      return kernel.deep ? project<kPrecision, 8, 1, 2 * kDepth> : project<kPrecision, 8, 1, kDepth>;
    if (kernel.tiles == 4) return project<kPrecision, 32, 4, kDepth / 2>;
    if (tokens <= 8) return project<kPrecision, 8, 2, kDepth>;
    return tokens <= 16 ? project<kPrecision, 16, 2, kDepth> : project<kPrecision, 32, 2, kDepth / 2 + 1>;
  }
}

}  // namespace

void launch_streaming(const Launch& launch, StreamingKernel kernel) {
  const ProjectionShape& shape = launch.shape;
  const Arguments arguments{launch.data,
                            static_cast<int>(shape.tokens),
                            static_cast<int>(shape.row_bytes() / kStepBytes),
                            static_cast<int>(shape.outputs),
                            shape.activation,
                            shape.gated,
                            launch.position.has_consumer};
  const auto function = with_precision(
      shape.precision, [&](auto known) { return kernel_for<decltype(known)::value>(shape.tokens, kernel); });
  const std::int64_t token_blocks = ceil_div(shape.tokens, most_tokens_in_block(shape.precision));
  launch_kernel(function, shape.weight_rows() / kPanelRows / kernel.tiles * token_blocks, kernel.warps * 32, arguments,
                launch.stream, launch.may_start_early());
}

}  // namespace ffnbench::cuda
