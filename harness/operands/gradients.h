#pragma once

#include <array>

#include "operands/matrix.h"
#include "spec/case.h"

namespace ffnbench {

enum class Gradient { dx, dw_gate, dw_up, dw_down, db_gate, db_up, db_down };

constexpr bool is_of_bias(Gradient which) {
  return which == Gradient::db_gate || which == Gradient::db_up || which == Gradient::db_down;
}

constexpr bool has_gradient(const Case& spec, Gradient which) {
  const bool is_gate = which == Gradient::dw_gate || which == Gradient::db_gate;
  return (spec.bias || !is_of_bias(which)) && (spec.block.gated || !is_gate);
}

// Each has the shape of what it is the gradient of. Those that a block lacks have no rows.
class Gradients {
 public:
  MatrixView& operator[](Gradient which) { return views_.at(static_cast<std::size_t>(which)); }
  const MatrixView& operator[](Gradient which) const { return views_.at(static_cast<std::size_t>(which)); }

 private:
  std::array<MatrixView, 7> views_{};
};

}  // namespace ffnbench
