#include "ffn/answer_key.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "ffn/cost.h"
#include "ffn/random_bits.h"
#include "support/enum_name.h"

namespace ffnbench {
namespace {

std::int64_t checked_token_count(const Case& spec) {
  constexpr std::int64_t kProductBudget = std::int64_t{1} << 28;  // multiplications: some tens of milliseconds
  constexpr std::int64_t kValueBudget = std::int64_t{1} << 20;    // activations, which cost more than products
  constexpr std::int64_t kAtLeast = 8;
  const std::int64_t affordable = std::min(kProductBudget / weight_count(spec), kValueBudget / (spec.d + spec.hidden));
  return std::min(spec.batch, std::max(kAtLeast, affordable));
}

// One token from each of `count` equal stretches of the batch, so that no part of it goes unchecked.
std::vector<std::int64_t> pick_tokens(std::int64_t batch, std::int64_t count, std::uint64_t seed) {
  std::vector<std::int64_t> tokens(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t first = i * batch / count;
    const std::int64_t length = (i + 1) * batch / count - first;
    tokens[i] = first + static_cast<std::int64_t>(random_bits(~seed, i) % static_cast<std::uint64_t>(length));
  }
  tokens.front() = 0;
  tokens.back() = batch - 1;
  return tokens;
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

// The position of the first element that is not a finite number, or y.size().
std::int64_t first_unwritten(const Matrix& y) {
  constexpr std::int64_t kChunk = 4096;
  std::int64_t earliest = y.size();
#pragma omp parallel for schedule(static) reduction(min : earliest)
  for (std::int64_t first = 0; first < y.size(); first += kChunk) {
    std::array<float, kChunk> chunk;
    const auto values = std::span(chunk).first(std::min(kChunk, y.size() - first));
    y.read(first, values);
    const auto found = std::ranges::find_if_not(values, [](float value) { return std::isfinite(value); });
    if (found != values.end()) earliest = std::min(earliest, first + (found - values.begin()));
  }
  return earliest;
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
    : spec_(spec), seed_(seed), tokens_(pick_tokens(spec.batch, checked_token_count(spec), seed)) {
  Rows x;
  std::vector<float> row(spec.d);
  for (const auto& input : operands.inputs) {
    for (const std::int64_t token : tokens_) {
      input->read(token * spec.d, row);
      x.insert(x.end(), row.begin(), row.end());
    }
  }
  ReferencePass pass = reference_forward(spec.block, operands, x);
  expected_ = std::move(pass.y);
  for (std::size_t first = 0; first < pass.hidden.size(); first += spec.hidden) {
    rounding_scale_.push_back(rounding_scale(std::span(pass.hidden).subspan(first, spec.hidden), spec.d));
  }
}

std::int64_t AnswerKey::bytes_needed(const Case& spec) {
  return kInputCount * checked_token_count(spec) * (4 * spec.d + 3 * spec.hidden) * std::int64_t{sizeof(double)};
}

Verdict AnswerKey::check(const Matrix& y, int input) const {
  if (const std::int64_t position = first_unwritten(y); position < y.size()) {
    return {std::nullopt,
            fmt::format("y[{}, {}] was not written or is not finite", position / spec_.d, position % spec_.d)};
  }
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
  if (traits_of(spec_.precision).weights != WeightFormat::f32) {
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
