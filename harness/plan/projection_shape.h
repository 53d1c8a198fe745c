#pragma once

#include <cstdint>

#include "formats/formats.h"
#include "spec/block_type.h"

namespace ffnbench {

// Declared only, since CUDA's device code includes this file.
struct Case;
struct Constraints;
struct Matmul;
struct PassPlan;
struct Tensor;

// A product on packed weights, in the padded sizes by which a GPU's kernels are chosen:
// out = act(W in + b), or with a gate, out = act(W_gate in + b_gate) ⊙ (W_up in + b_up).
struct ProjectionShape {
  Precision precision = Precision::f32;
  std::int64_t tokens = 0;  // in one slice of the batch
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  Activation activation = Activation::identity;
  bool gated = false;
  bool bias = false;

  NumberFormat format() const { return traits_of(precision).storage; }
  Format weight_format() const { return traits_of(precision).weights; }
  bool in_8_bits() const { return has_row_scales(precision); }  // the inputs too, and the products
  std::int64_t parts() const { return gated ? 2 : 1; }
  std::int64_t weight_rows() const { return parts() * outputs; }

  std::int64_t bytes(std::int64_t values) const { return values * bytes_of(format()); }
  std::int64_t weight_bytes(std::int64_t values) const { return values * bits_of(precision) / 8; }  // without scales
  std::int64_t row_bytes() const { return weight_bytes(inputs); }
  std::int64_t matrix_bytes() const { return weight_rows() * row_bytes(); }
  std::int64_t scale_bytes() const { return weight_rows() * ffnbench::row_bytes(precision, inputs) - matrix_bytes(); }

  // Of [weights | scales | gate bias | up bias].
  std::int64_t packed_bytes(NumberFormat bias_format) const {
    return matrix_bytes() + scale_bytes() + (bias ? weight_rows() * bytes_of(bias_format) : 0);
  }

  ProjectionShape panel(std::int64_t its_outputs) const {
    return {precision, tokens, inputs, its_outputs, activation, gated, bias};
  }
};

// Of a whole tensor of packed weights, whichever of its rows the product takes.
ProjectionShape shape_of(const Tensor& weights, bool bias);
ProjectionShape shape_of(const PassPlan& plan, const Matmul& op, bool bias);

// The first and the last product of a forward pass.
struct BlockShape {
  ProjectionShape up;
  ProjectionShape down;
};

BlockShape shapes_of(const Case& spec, const Constraints& constraints);

}  // namespace ffnbench
