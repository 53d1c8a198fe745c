#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>

#include "ffn/case.h"
#include "ffn/matrix.h"

namespace ffnbench {

// One product of a block: out = weights · in + bias.
struct Layer {
  std::shared_ptr<const Matrix> weights{};  // [outputs, inputs]
  std::shared_ptr<const Matrix> bias{};     // [1, outputs], or null
};

// Passes alternate between the inputs, so that a pass which misses a write cannot pass on its forerunner's values.
inline constexpr int kInputCount = 2;

struct Operands {
  std::array<std::shared_ptr<const Matrix>, kInputCount> inputs{};  // [batch, d]
  Layer gate{};                                                     // empty in a plain block
  Layer up{};
  Layer down{};
};

// Makes the seeded operands of a case, and keeps the weight matrices for the next cases of the same shape.
class OperandSource {
 public:
  Operands make(const Case& spec, std::uint64_t seed);

  // Drops weights that `spec` cannot use, or all of them.
  void keep_only_shape_of(const Case& spec);
  void clear() { weights_.clear(); }

 private:
  Case shape_;
  std::map<std::tuple<std::uint64_t, NumberFormat>, std::shared_ptr<const Matrix>> weights_;
};

}  // namespace ffnbench
