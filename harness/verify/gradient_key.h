#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "operands/gradients.h"
#include "operands/operands.h"
#include "spec/case.h"
#include "verify/verdict.h"

namespace ffnbench {

// The reference gradients for both inputs of a case: dx for some tokens, and for some hidden units their row or column
// of each weight's gradient and their biases'. Small cases are checked whole.
class GradientKey {
 public:
  GradientKey(const Case& spec, const Operands& operands, std::span<const std::int64_t> tokens, std::uint64_t seed);

  // Elements without a reference must at least have been written.
  Verdict check(const Gradients& gradients, int input) const;

  // An upper bound on the host memory that making a key for that many tokens takes.
  static std::int64_t bytes_needed(const Case& spec, std::int64_t tokens);

  // A row or a column of a gradient. Each is a sum, over tokens or over units, of a factor times a vector.
  struct Line {
    Gradient gradient;
    bool is_column;
    std::int64_t index;
    std::vector<double> expected;
    std::int64_t terms = 0;
    double term_squares = 0;  // of the sizes that the terms' rounding errors go with
    double jump_squares = 0;  // of the changes in terms that rounding may take to the other side of a kink
  };

 private:
  Precision precision_;
  std::array<std::vector<Line>, kInputCount> lines_;
};

}  // namespace ffnbench
