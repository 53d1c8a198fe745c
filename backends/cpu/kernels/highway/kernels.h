#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/formats.h"
#include "spec/block_type.h"

// Our own kernels, as plain functions that one thread calls. A product is blocked as in BLIS:
//
//                     inputs (k)                                  tokens
//                 ├─ chunk ─┤                             ├─────── band ───────┤
//              ┌──┬──┬──┬──┬──┬──┬──┬──┐                  ├ tile ┼ tile ┼ tile ┤
//   micro-     │  │  │  │  │  │  │  │  │                  ┌──────┬──────┬──────┐
//   panels, a  ├──┼──┼──┼──┼──┼──┼──┼──┤    ×   packed    │      │      │      │  block of 32 inputs
//   pair       │  │  │  │  │  │  │  │  │     activations  ├──────┼──────┼──────┤
//              └──┴──┴──┴──┴──┴──┴──┴──┘                  │      │      │      │
//               block of 32 inputs                        └──────┴──────┴──────┘
//
// A tile (BLIS's nr) has its sums in registers. A band (nc) stays in the cache while all weights pass by, and a chunk
// (kc) while all of a band's tiles do. packing/ has the two layouts in memory.
namespace ffnbench::cpu {

// What turns a token's int8 sums into values.
struct TokenScale {
  float scale;
  std::int32_t offset;  // cancels the offset of the weights' codes
};

// Turns one token, in the precision's stored format, into packed activations.
struct PackArgs {
  const std::byte* values;
  std::int64_t count;  // the last block is filled up with zeros
  std::byte* packed;
  std::int64_t stride;  // from one of its blocks to the next
  TokenScale* scale;    // written in int8
};

// Multiplies some blocks of two panels by a tile of tokens.
struct MultiplyArgs {
  const std::byte* panels[2];
  const std::byte* packed;
  std::int64_t blocks;
  float* sums;  // [token][panel][row]; integers in int8
  bool adds;    // to what `sums` holds
  // For each byte of a micro-panel that it reads, it prefetches pace / kFullPace bytes from `ahead` on.
  const std::byte* ahead[2];
  std::int64_t pace;
};

inline constexpr std::int64_t kFullPace = 1024;

// Scales, bias, activation and gate, from the sums of two panels to the stored format.
struct EpilogueArgs {
  const float* sums;
  std::int64_t tokens;
  const TokenScale* token_scales;
  const float* row_scales[2];  // in int8
  const float* bias[2];        // or null
  Activation activation;
  bool gated;  // the panels are a gate's and its values', or else they give consecutive outputs
  std::byte* out;
  std::int64_t stride;   // bytes from one token of `out` to the next
  std::int64_t outputs;  // of each token
};

// out = act(in), times `value` if there is one, in the stored format. `gate` is the block's activation, which may clamp
// `value`. `out` may be one of the others.
struct ElementwiseArgs {
  Activation activation;
  Activation gate;
  const std::byte* in;
  const std::byte* value;
  std::byte* out;
  std::int64_t count;
};

// Given the gradient `delta` of that `out`, replaces `in` and `value` with their own gradients.
struct GradientArgs {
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
  int panel_rows;
  int word_inputs;  // adjacent inputs of a row that stay together
  int packed_block_bytes;
  int tile_tokens;

  void (*pack_tokens)(const PackArgs&);
  void (*multiply[kMostTokens])(const MultiplyArgs&);  // for 1, 2, … tile_tokens tokens
  void (*epilogue)(const EpilogueArgs&);
  void (*activate)(const ElementwiseArgs&);
  void (*differentiate)(const GradientArgs&);
};

// On the best instruction set that Highway may use. Empty for fp8, and on x86 without AVX2.
std::optional<Kernels> kernels_for(Format format);

}  // namespace ffnbench::cpu
