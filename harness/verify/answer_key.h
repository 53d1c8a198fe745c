#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "operands/operands.h"
#include "spec/case.h"
#include "verify/gradient_key.h"
#include "verify/reference.h"

namespace ffnbench {

// The reference outputs for both inputs of a case: every token if that is cheap, else the first, the last and
// some seeded ones.
class AnswerKey {
 public:
  AnswerKey(const Case& spec, const Operands& operands, std::uint64_t seed);

  // Judges the output of a pass on `input`. Tokens without a reference must at least have been written.
  Verdict check(const Matrix& y, int input) const;
  Verdict check(const Matrix& y, const Gradients& gradients, int input) const;  // those too, in training

  // The largest ‖y − ref‖/‖ref‖ of a token, for a reference on the f32 operands that this seed's were rounded from.
  // Empty if that is zero for every token.
  std::optional<double> precision_loss(const Matrix& y, int input) const;

  const std::vector<std::int64_t>& tokens() const { return tokens_; }

  // An upper bound on the host memory that making a key takes.
  static std::int64_t bytes_needed(const Case& spec);

 private:
  Case spec_;
  std::uint64_t seed_;
  std::vector<std::int64_t> tokens_;
  Rows expected_;                       // [input, token, d]
  std::vector<double> rounding_scale_;  // [input, token]
  std::optional<GradientKey> gradients_;
};

}  // namespace ffnbench
