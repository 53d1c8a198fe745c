#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "operands/matrix.h"
#include "operands/weights.h"
#include "spec/case.h"

namespace ffnbench {

// One product of a block: out = weights · in + bias.
struct Layer {
  std::shared_ptr<const Weights> weights{};  // [outputs, inputs]
  std::shared_ptr<const Matrix> bias{};      // [1, outputs], or null
};

// Passes alternate between the inputs, so that a pass which misses a write cannot pass with the values of the one
// before.
inline constexpr int kInputCount = 2;

using Inputs = std::array<std::shared_ptr<const Matrix>, kInputCount>;  // each [batch, d]

struct Operands {
  Inputs inputs{};
  Layer gate{};  // empty in a plain block
  Layer up{};
  Layer down{};
  Inputs output_gradients{};  // dy, in training

  const Layer& layer(Projection which) const {
    return which == Projection::gate ? gate : which == Projection::up ? up : down;
  }
};

// Of x. Pre-activations of unit variance would never reach the clamps.
constexpr double input_deviation(const Case& spec) {
  return spec.block.activation == Activation::clamped_swiglu ? 4 : 1;
}

// Biases and dy have unit variance, and weights 1/fan-in.
Operands make_operands(const Case& spec, std::uint64_t seed);

// One of those inputs, before it is rounded to the precision's format.
ValueSource input_values(const Case& spec, std::uint64_t seed, int input);

}  // namespace ffnbench
