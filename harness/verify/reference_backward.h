#pragma once

#include <cstdint>
#include <span>

#include "verify/reference.h"

// The backward pass in f64, in pieces, so that a large case can be checked on some tokens and some hidden units.
namespace ffnbench {

// What reaches one hidden unit for one token.
struct UnitInputs {
  double gate = 0;  // before the activation; unused in a plain block
  double up = 0;
  double delta = 0;  // the gradient of its output
};

struct UnitOutputs {
  double hidden = 0;
  double gate_gradient = 0;
  double up_gradient = 0;
};

UnitOutputs differentiate(const BlockType& block, const UnitInputs& in);

// [tokens, hidden] for the rows of x and dy.
std::vector<UnitInputs> unit_inputs(const Operands& operands, const Rows& x, const Rows& dy);

// The block with only these hidden units. Its weights are the same values as stored, held in f32.
Operands with_units(const Operands& operands, std::span<const std::int64_t> units);

// in[tokens, rows] · weights: what carries a gradient back through a layer.
Rows project_back(const Weights& weights, const Rows& in);

}  // namespace ffnbench
