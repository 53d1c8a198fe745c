#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "operands/gradients.h"
#include "spec/case.h"

// A pass, forward or training, as a list of operations over tensors. It is the one place that knows what a block
// computes; a backend only finds kernels for the five kinds of operation.
namespace ffnbench {

enum class Role {
  input,       // x or dy. Passes alternate between kInputCount of each.
  weights,     // Cold passes rotate through copies of these…
  gradient,    // …and of their gradients.
  constant,    // a row of ones, whose product with a matrix sums its columns
  output,      // y or dx
  activation,  // between two operations
  scratch,     // another tensor in another format
};

// What a tensor holds before the first pass.
enum class Contents {
  nothing,
  x,
  dy,
  ones,
  matrices,  // of `parts`, one below the other, row-major as an optimizer updates them
  biases,    // of `parts`, side by side
  packed,    // matrices, scales and any biases of `parts`, in whatever layout the backend's kernels take
};

// Rows and columns include the padding, which in inputs and weights is zero.
struct Tensor {
  std::string name;
  Role role;
  Format format;
  std::int64_t rows;  // of packed weights, those of one part
  std::int64_t columns;
  std::int64_t stride = columns;
  // It is cut by rows into pieces with an allocation each: x and y into slices of the batch, and weights into panels.
  std::int64_t piece_rows = rows;
  Contents contents = Contents::nothing;
  std::vector<Projection> parts{};

  bool operator==(const Tensor&) const = default;
};

// A matrix within one piece of a tensor, in elements. An absent one has no rows.
struct Region {
  std::size_t tensor = 0;
  Role role = Role::scratch;
  Format format = Format::f32;
  std::int64_t first_row = 0;  // in packed weights, counted through all parts
  std::int64_t first_column = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;
  bool transposed = false;  // a product reads it as [columns, rows]

  explicit operator bool() const { return rows > 0; }
  std::int64_t stride_bytes() const { return stride * element_bytes(format); }
};

// out = act(left · right + bias), or with `accumulates`, out += left · right. Packed weights hold their own bias.
// With `gate` or `activated_gate`, out = act(left · gate + its bias) ⊙ (left · right + bias).
struct Matmul {
  std::string name;
  Region left;
  Region right;
  Region out;
  Region bias{};
  bool accumulates = false;
  Region token_scales{};  // if `left` is codes
  Activation activation = Activation::identity;
  Region gate{};            // its weights, in Fusion::whole
  Region activated_gate{};  // its result, in Fusion::epilogues
};

// out = act(in), times `value` if there is one. `gate` is the block's activation, which may clamp `value`. In a
// forward pass that is not Fusion::one_product, `out` is `value`, or without one, `in`.
struct Elementwise {
  Activation activation;
  Activation gate;
  Region in;
  Region value;
  Region out;
};

// Given the gradient `delta` of an Elementwise's `out`, replaces its `in` and `value` with their own gradients.
struct ElementwiseGradient {
  Activation activation;
  Activation gate;
  Region in;
  Region value;
  Region delta;
};

// Rounds each token to one-byte codes and an f32 scale. The columns that `in` lacks get the code of zero.
struct Quantise {
  Region in;
  Region codes;
  Region scales;
};

// From one format of floats to another. The columns that `in` lacks become zero.
struct Convert {
  Region in;
  Region out;
};

using Op = std::variant<Matmul, Elementwise, ElementwiseGradient, Quantise, Convert>;

// How much of the way from x to the hidden layer one operation covers.
enum class Fusion {
  none,         // each product, the activation and the gating is one
  one_product,  // gate and up are one product, and an Elementwise does the rest
  epilogues,    // gate and up are a product each, which also activates or gates its result
  whole,
};

// What a backend's kernels need of a plan. Training takes only the first two kinds of fusion, and is never cut up.
struct Constraints {
  Fusion fusion = Fusion::none;
  std::int64_t width_multiple = 1;  // to which d and hidden are padded
  std::int64_t token_multiple = 1;  // to which the tensors are padded, though not the operations
  std::int64_t slice_tokens = INT64_MAX;
  std::function<std::int64_t(const Tensor&)> panel_rows{};  // of packed weights, if not all fit one allocation
  bool joins_gate_and_up = false;                           // in one tensor, whatever the fusion
  bool quantises_tokens = false;
  // If the kernels cannot take the stored format. Operations then convert what goes in, and y comes out in f32.
  std::optional<NumberFormat> working_format{};
  // Rows of unpacked weights that would start in the same set of a processor's cache get a gap between them.
  bool staggers_rows = false;
};

struct PassPlan {
  std::int64_t tokens = 0;  // of the slice that the operations are for
  std::vector<Tensor> tensors{};
  std::vector<Op> ops{};
  Region y{};
  std::map<Gradient, Region> gradients{};  // without the padding

  const Tensor& tensor_of(const Region& region) const { return tensors.at(region.tensor); }
  bool is_packed(const Region& region) const { return tensor_of(region).contents == Contents::packed; }

  // Null if that operation is of another kind, or past the last.
  template <typename Kind>
  const Kind* op_at(std::size_t index) const {
    return index < ops.size() ? std::get_if<Kind>(&ops[index]) : nullptr;
  }

  std::vector<Matmul> matmuls() const;
};

// For a whole slice, or for the shorter last one. The two have the same tensors. Throws Unsupported for training in a
// quantised format.
PassPlan make_plan(const Case& spec, const Constraints& constraints, std::int64_t most_tokens = INT64_MAX);

}  // namespace ffnbench
