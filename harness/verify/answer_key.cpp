#include "verify/answer_key.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "spec/cost.h"
#include "support/enum_name.h"
#include "verify/sampling.h"

namespace ffnbench {
namespace {

std::int64_t checked_token_count(const Case& spec) {
  constexpr std::int64_t kProductBudget = std::int64_t{1} << 28;  // multiplications: some tens of milliseconds
  constexpr std::int64_t kValueBudget = std::int64_t{1} << 20;    // activations, which cost more than products
  constexpr std::int64_t kAtLeast = 8;
  const std::int64_t affordable = std::min(kProductBudget / weight_count(spec), kValueBudget / (spec.d + spec.hidden));
  return std::min(spec.batch, std::max(kAtLeast, affordable));
}

// Rounding errors go with the size of the terms that were summed, not of their sum. In a wide block the two are
// alike and this scale is far below ‖ref‖. It matters where a few outputs can all cancel to nearly zero (tiny d),
// or where one hidden value, or none, carries the whole token (tiny hidden).
double rounding_scale(std::span<const double> hidden, std::int64_t d) {
  double squares = 0;
  double largest = 1;  // pre-activations have unit variance, however small the activation makes them
  for (const double value : hidden) {
    squares += value * value;
    largest = std::max(largest, std::abs(value));
  }
  const auto width = static_cast<double>(hidden.size());
  const double typical_output = std::sqrt(squares / width);
  const double largest_contribution = largest * std::sqrt(static_cast<double>(d) / width);
  return std::max(6 * typical_output, 3 * largest_contribution);
}

struct Distance {
  double difference = 0;  // ‖y − ref‖
  double norm = 0;        // ‖ref‖
};

Distance distance_of(const Matrix& y, std::int64_t token, const double* expected) {
  std::vector<float> actual(y.columns());
  y.read(token * y.columns(), actual);
  Distance squares;
  for (std::int64_t i = 0; i < y.columns(); ++i) {
    squares.difference += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    squares.norm += expected[i] * expected[i];
  }
  return {std::sqrt(squares.difference), std::sqrt(squares.norm)};
}

}  // namespace

AnswerKey::AnswerKey(const Case& spec, const Operands& operands, std::uint64_t seed)
    : spec_(spec), seed_(seed), tokens_(pick_evenly(spec.batch, checked_token_count(spec), seed)) {
  if (spec.pass == Pass::train) gradients_.emplace(spec, operands, tokens_, seed);
  ReferencePass pass = reference_forward(spec.block, operands, rows_of(operands.inputs, tokens_));
  expected_ = std::move(pass.y);
  for (std::size_t first = 0; first < pass.hidden.size(); first += spec.hidden) {
    rounding_scale_.push_back(rounding_scale(std::span(pass.hidden).subspan(first, spec.hidden), spec.d));
  }
}

std::int64_t AnswerKey::bytes_needed(const Case& spec) {
  const std::int64_t tokens = checked_token_count(spec);
  return kInputCount * tokens * (4 * spec.d + 3 * spec.hidden) * std::int64_t{sizeof(double)} +
         (spec.pass == Pass::train ? GradientKey::bytes_needed(spec, tokens) : 0);
}

Verdict AnswerKey::check(const Matrix& y, const Gradients& gradients, int input) const {
  Verdict verdict = check(y, input);
  if (!gradients_ || !verdict.fault.empty()) return verdict;
  Verdict backward = gradients_->check(gradients, input);
  if (!backward.fault.empty()) return backward;
  verdict.error = std::max(verdict.error, backward.error);
  return verdict;
}

Verdict AnswerKey::check(const Matrix& y, int input) const {
  if (std::string fault = unwritten_fault("y", y.view()); !fault.empty()) return {{}, fault};

  std::vector<double> plain;
  std::vector<double> scaled;
  std::size_t row = input * tokens_.size();
  for (const std::int64_t token : tokens_) {
    const auto [difference, norm] = distance_of(y, token, &expected_[row * spec_.d]);
    plain.push_back(difference == 0 ? 0 : difference / norm);
    scaled.push_back(difference / std::max(norm, rounding_scale_[row++]));
  }

  const double bound = traits_of(spec_.precision).error_bound;
  if (std::ranges::max(plain) <= bound) return {.error = std::ranges::max(plain)};
  const auto worst = std::ranges::max_element(scaled);
  if (*worst <= bound) return {.error = *worst, .scaled = true};
  const double error = std::isfinite(std::ranges::max(plain)) ? std::ranges::max(plain) : *worst;
  return {error, fmt::format("the output is off by {:.1e}, and {} allows {:.0e}; see token {}", error,
                             name_of(spec_.precision), bound, tokens_[worst - scaled.begin()])};
}

std::optional<double> AnswerKey::precision_loss(const Matrix& y, int input) const {
  const std::size_t count = tokens_.size() * spec_.d;
  Rows exact(&expected_[input * count], &expected_[input * count] + count);
  if (traits_of(spec_.precision).weights != Format::f32) {
    const ValueSource source = input_values(spec_, seed_, input);
    Rows x;
    std::vector<float> row(spec_.d);
    for (const std::int64_t token : tokens_) {
      source(token * spec_.d, row);
      x.insert(x.end(), row.begin(), row.end());
    }
    Case unrounded = spec_;
    unrounded.precision = Precision::f32;
    unrounded.batch = 0;
    exact = reference_forward(spec_.block, make_operands(unrounded, seed_), x).y;
  }
  std::optional<double> loss;
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    const auto [difference, norm] = distance_of(y, tokens_[i], &exact[i * spec_.d]);
    if (norm > 0) loss = std::max(loss.value_or(0), difference / norm);
  }
  return loss;
}

}  // namespace ffnbench
