#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ffn/case.h"
#include "ffn/operands.h"
#include "ffn/reference.h"

namespace ffnbench {

struct Verdict {
  std::optional<double> error{};  // the largest ‖y − ref‖/‖ref‖ of a token; empty if the output holds non-numbers
  std::string fault{};            // empty if the output is right
  bool scaled = false;            // some ‖ref‖ was too small to divide by, so `error` is against the terms summed
};

// The reference outputs for both inputs of a case: every token if that is cheap, else the first, the last and
// some seeded ones.
class AnswerKey {
 public:
  AnswerKey(const Case& spec, const Operands& operands, std::uint64_t seed);

  // Judges the output of a pass on `input`. Tokens without a reference must at least have been written.
  Verdict check(const Matrix& y, int input) const;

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
};

}  // namespace ffnbench
