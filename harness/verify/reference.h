#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "operands/operands.h"
#include "spec/block_type.h"

// The block in f64, on the operands as stored. It shares no arithmetic with any backend.
namespace ffnbench {

using Rows = std::vector<double>;  // row-major, one row for each token

struct ReferencePass {
  Rows hidden;  // [tokens, hidden], after activation and gate
  Rows y;       // [tokens, d]
};

Rows rows_of(const Matrix& matrix, std::span<const std::int64_t> tokens);
Rows rows_of(const Inputs& inputs, std::span<const std::int64_t> tokens);  // of one input after the other

Rows project(const Layer& layer, Rows in);

double activate(Activation activation, double z);
double gated_value(Activation activation, double up);  // what the activated gate multiplies

// `x` is [tokens, d]; the inputs in `operands` are not used.
ReferencePass reference_forward(const BlockType& block, const Operands& operands, const Rows& x);

}  // namespace ffnbench
