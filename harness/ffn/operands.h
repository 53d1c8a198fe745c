#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "ffn/case.h"
#include "ffn/matrix.h"
#include "ffn/weights.h"

namespace ffnbench {

// One product of a block: out = weights · in + bias.
struct Layer {
  std::shared_ptr<const Weights> weights{};  // [outputs, inputs]
  std::shared_ptr<const Matrix> bias{};      // [1, outputs], or null
};

// Passes alternate between the inputs, so that a pass which misses a write cannot pass on its forerunner's values.
inline constexpr int kInputCount = 2;

struct Operands {
  std::array<std::shared_ptr<const Matrix>, kInputCount> inputs{};  // [batch, d]
  Layer gate{};                                                     // empty in a plain block
  Layer up{};
  Layer down{};
};

// Inputs and biases have unit variance, and weights 1/fan-in. The inputs of swiglu_clamped are four times as large.
Operands make_operands(const Case& spec, std::uint64_t seed);

// One of those inputs, before it is rounded to the precision's format.
ValueSource input_values(const Case& spec, std::uint64_t seed, int input);

}  // namespace ffnbench
