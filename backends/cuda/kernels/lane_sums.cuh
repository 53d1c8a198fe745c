#pragma once

#include "cuda/kernels/ptx.cuh"
#include "cuda/kernels/values.cuh"

// The accumulators of one lane of the streaming kernel, for one tile of 16 weight rows. Both kinds deliver them in
// the layout of `mma`: for each group of 8 tokens, a lane has tokens 2q and 2q + 1 of rows r and r + 8, where
// r = lane / 4 and q = lane % 4. In each step a lane reads an `Input` of kLoads tokens.
namespace ffnbench::cuda {

template <Precision kPrecision, int kTokens>
struct TensorSums {
  static constexpr Format kFormat = traits_of(kPrecision).weights;
  static constexpr int kLoads = kTokens / 8;
  static constexpr int kProducts = has_block_scales(kFormat) ? 16 / bits_of(kFormat) : 1;  // in a step
  static __device__ int token_of(int load, int lane) { return load * 8 + lane / 4; }

  using Input = Packet<uint2, kProducts>;

  // `scales` are those of rows r and r + 8, in a block format.
  __device__ void add(uint4 weights, __half2 scales, const Input (&inputs)[kLoads]) {
#pragma unroll
    for (int product = 0; product < kProducts; ++product) {
      const uint4 left = operand(weights, scales, product);
#pragma unroll
      for (int group = 0; group < kLoads; ++group) {
        uint2 input = inputs[group].elements[product];
        if constexpr (kPrecision == Precision::tf32) input = {round_to_tf32(input.x), round_to_tf32(input.y)};
        mma<kPrecision>(sums[group], left, input);
      }
    }
  }

  static __device__ uint4 operand(uint4 weights, __half2 scales, int product) {
    if constexpr (has_block_scales(kFormat)) {
      constexpr int kBits = bits_of(kFormat);
      const bool is_first_word = product < kProducts / 2;
      const unsigned upper = is_first_word ? weights.x : weights.z;
      const unsigned lower = is_first_word ? weights.y : weights.w;
      const int pair = product % (kProducts / 2) * 2;
      return {unpack_pair<kBits>(upper, pair, __low2half2(scales)),
              unpack_pair<kBits>(lower, pair, __high2half2(scales)),
              unpack_pair<kBits>(upper, pair + 1, __low2half2(scales)),
              unpack_pair<kBits>(lower, pair + 1, __high2half2(scales))};
    } else if constexpr (kPrecision == Precision::tf32) {
      return {round_to_tf32(weights.x), round_to_tf32(weights.z), round_to_tf32(weights.y), round_to_tf32(weights.w)};
    } else {
      return weights;
    }
  }

  __device__ float4 result(int group, int /*lane*/) const {
    const auto& own = sums[group];
    return {static_cast<float>(own[0]), static_cast<float>(own[1]), static_cast<float>(own[2]),
            static_cast<float>(own[3])};
  }

  SumOf<kPrecision> sums[kLoads][4] = {};
};

template <int kTokens>
struct ScalarSums {
  static constexpr int kLoads = kTokens;
  static __device__ int token_of(int load, int /*lane*/) { return load; }

  using Input = uint2;

  __device__ void add(uint4 weights, __half2 /*scales*/, const Input (&inputs)[kLoads]) {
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

}  // namespace ffnbench::cuda
