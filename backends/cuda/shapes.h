#pragma once

#include <cstdint>

#include "ffn/case.h"

// A case as the kernels see it: two projections, padded and sliced.
namespace ffnbench::cuda {

// Widths are padded with zeros, which aligns every row and leaves no kernel a ragged edge but the tokens.
constexpr std::int64_t width_multiple(Precision precision) {
  return is_quantised(traits_of(precision).weights) ? 64 : 32;
}

// Every kernel turns q8_0 and q4_0 into f16 before it multiplies.
constexpr Precision multiplied_in(Precision precision) {
  return has_run_scales(traits_of(precision).weights) ? Precision::f16 : precision;
}

// out = act(W in + b), or with a gate, out = act(W_gate in + b_gate) ⊙ (W_up in + b_up). A block is two of these.
struct ProjectionShape {
  Precision precision = Precision::f32;
  std::int64_t tokens = 0;
  std::int64_t inputs = 0;   // padded
  std::int64_t outputs = 0;  // padded
  Activation activation = Activation::identity;
  bool gated = false;
  bool bias = false;
  std::int64_t real_inputs = 0;

  std::int64_t weight_rows() const { return gated ? 2 * outputs : outputs; }
  NumberFormat format() const { return traits_of(precision).storage; }
  WeightFormat weight_format() const { return traits_of(precision).weights; }
  bool in_8_bits() const { return has_row_scales(weight_format()); }  // the inputs too, and the products

  std::int64_t bytes(std::int64_t elements) const { return elements * bytes_of(format()); }
  std::int64_t row_bytes() const { return inputs * bits_of(weight_format()) / 8; }  // of weights, without scales
  std::int64_t matrix_bytes() const { return weight_rows() * row_bytes(); }
  std::int64_t scale_bytes() const {
    return weight_rows() * (ffnbench::row_bytes(weight_format(), inputs) - row_bytes());
  }
};

inline constexpr std::int64_t kMostElements = INT32_MAX;

// A block's two projections. Their `tokens` is the size of a slice: kernels, cuBLASLt's among them, index with 32
// bits, so a batch whose activations pass 2³¹ elements runs in slices, as does one of very many tokens.
struct BlockShape {
  ProjectionShape up;
  ProjectionShape down;
};

// Throws Unsupported for a width at which not even the smallest slice fits.
BlockShape block_shape(const Case& spec);

}  // namespace ffnbench::cuda
