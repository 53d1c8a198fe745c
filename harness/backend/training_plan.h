#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ffn/case.h"
#include "ffn/gradients.h"
#include "ffn/operands.h"

// A training pass as a list of steps over a few buffers, all in the stored format. It is the same on every device, so
// a backend only has to run the three kinds of step.
namespace ffnbench {

enum class Tensor {
  x,  // one for each input
  dy,
  ones,        // a row, whose product with a matrix sums its columns
  parameters,  // [gate, up | down | gate bias, up bias | down bias], row-major as an optimizer updates them
  gradients,   // likewise. Cold passes rotate through copies of both.
  saved,       // what the activation was applied to; the backward pass turns it into its gradient
  hidden,
  delta,  // the gradient of `hidden`
  y,
  dx,
};

// A row-major matrix within a tensor, in elements. An absent one has no rows.
struct Region {
  Tensor tensor = Tensor::x;
  std::int64_t offset = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;
  bool transposed = false;  // a product reads it as [columns, rows]

  explicit operator bool() const { return rows > 0; }
};

// out = left · right + bias, or with `accumulates`, out += left · right.
struct ProductStep {
  std::string name;
  Region left;
  Region right;
  Region out;
  Region bias{};
  bool accumulates = false;
};

// out = act(in), times `value` if there is one. `gate` is the block's activation, which may clamp `value`.
struct ActivationStep {
  Activation activation;
  Activation gate;
  Region in;
  Region value;
  Region out;
};

// Given the gradient `delta` of that step's `out`, replaces `in` and `value` with their own gradients.
struct GradientStep {
  Activation activation;
  Activation gate;
  Region in;
  Region value;
  Region delta;
};

using TrainingStep = std::variant<ProductStep, ActivationStep, GradientStep>;

struct Padding {
  std::int64_t width_multiple = 1;  // d and hidden are filled up to it with zeros
  // Rows of weights that would start in the same set of a processor's cache get a gap of that many elements.
  bool staggers_rows = false;
};

class TrainingPlan {
 public:
  TrainingPlan(const Case& spec, const Padding& padding);  // throws Unsupported for a quantised precision

  // No parameter is read after its gradient has been written, so a copy of the one may turn into the other.
  const std::vector<TrainingStep>& steps() const { return steps_; }
  std::vector<const ProductStep*> products() const;

  std::int64_t elements(Tensor tensor) const { return elements_.at(tensor); }
  std::int64_t padded_d() const { return d_; }

  // Fills one copy of the parameters, in host memory that is zero.
  void write_parameters(const Operands& operands, std::byte* parameters) const;

  // Within host copies of those two tensors.
  Gradients view(const std::byte* gradients, const std::byte* dx) const;

 private:
  // Of the parameter that has this gradient. dw_gate and db_gate span the up rows too if `merged`.
  Region parameter(Gradient which, bool merged = false) const;
  Region tokens(Tensor tensor, std::int64_t width, std::int64_t offset = 0);
  void add_layer_gradients(const Region& delta, const Region& in, Gradient weights, Gradient bias, bool merged);

  Case spec_;
  std::int64_t d_;
  std::int64_t hidden_;
  std::int64_t up_stride_;
  std::int64_t down_stride_;
  std::map<Tensor, std::int64_t> elements_;
  std::vector<TrainingStep> steps_;
};

}  // namespace ffnbench
