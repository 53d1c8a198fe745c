#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ffn/block_type.h"
#include "ffn/precision.h"

// Our own kernels, as plain functions that one thread calls. strips.h draws the weights' layout.
//
// A product reads its tokens as records, each holding one run of 32 inputs in the form that the arithmetic wants. The
// tokens of a tile have theirs side by side: [run][token].
namespace ffnbench::cpu {

// What turns a token's int8 sums into values.
struct TokenScale {
  float scale;
  std::int32_t offset;  // cancels the offset of the weights' codes
};

// Turns one token, in the precision's stored format, into records.
struct Preparation {
  const std::byte* values;
  std::int64_t count;  // the last run is filled up with zeros
  std::byte* records;
  std::int64_t stride;  // from one run's record to the next
  TokenScale* scale;    // written in int8
};

// Multiplies some runs of two strips by a tile of tokens.
struct Multiplication {
  const std::byte* strips[2];
  const std::byte* records;
  std::int64_t runs;
  float* sums;  // [token][strip][row]; integers in int8
  bool adds;    // to what `sums` holds
  // As it reads a strip, it fetches from `ahead` into the cache, pace / kFullPace as fast.
  const std::byte* ahead[2];
  std::int64_t pace;
};

inline constexpr std::int64_t kFullPace = 1024;

// Scales, bias, activation and gate, from the sums of two strips to the stored format.
struct Finishing {
  const float* sums;
  std::int64_t tokens;
  const TokenScale* token_scales;
  const float* row_scales[2];  // in int8
  const float* bias[2];        // or null
  Activation activation;
  bool gated;  // the strips are a gate's and its values', or else they give consecutive outputs
  std::byte* out;
  std::int64_t stride;   // bytes from one token of `out` to the next
  std::int64_t outputs;  // of each token
};

// out = act(in), times `value` if there is one, in the stored format. `gate` is the block's activation, which may clamp
// `value`. `out` may be one of the others.
struct Activating {
  Activation activation;
  Activation gate;
  const std::byte* in;
  const std::byte* value;
  std::byte* out;
  std::int64_t count;
};

// Given the gradient `delta` of that `out`, replaces `in` and `value` with their own gradients.
struct Differentiating {
  Activation activation;
  Activation gate;
  std::byte* in;
  std::byte* value;
  const std::byte* delta;
  std::int64_t count;
};

// For one weight format, on one instruction set.
struct Kernels {
  static constexpr int kMostTokens = 14;

  std::string_view target;
  std::string_view arithmetic;
  int strip_rows;
  int word_inputs;  // adjacent inputs of a row that stay together
  int record_bytes;
  int tile_tokens;

  void (*prepare)(const Preparation&);
  void (*multiply[kMostTokens])(const Multiplication&);  // for 1, 2, … tile_tokens tokens
  void (*finish)(const Finishing&);
  void (*activate)(const Activating&);
  void (*differentiate)(const Differentiating&);
};

// On the best instruction set that Highway may use. Empty for fp8, and on x86 without AVX2.
std::optional<Kernels> kernels_for(WeightFormat format);

}  // namespace ffnbench::cpu
