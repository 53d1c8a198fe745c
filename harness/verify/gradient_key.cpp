#include "verify/gradient_key.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/enum_name.h"
#include "support/vectorised.h"
#include "verify/reference_backward.h"
#include "verify/sampling.h"

namespace ffnbench {
namespace {

using Line = GradientKey::Line;

constexpr std::int64_t kValuesAtOnce = std::int64_t{1} << 18;  // of x, or of the checked units' inputs

std::int64_t checked_unit_count(const Case& spec) {
  constexpr std::int64_t kProductBudget = std::int64_t{1} << 26;
  constexpr std::int64_t kValueBudget = std::int64_t{1} << 17;  // each takes several evaluations of the activation
  constexpr std::int64_t kAtLeast = 16;
  const std::int64_t affordable =
      std::min({kProductBudget / (spec.batch * spec.d), kValueBudget / spec.batch, 4 * kValueBudget / spec.d});
  return std::min(spec.hidden, std::max(kAtLeast, affordable));
}

// One output of a unit, and what rounding can do to it.
struct Factor {
  double value = 0;
  double size = 0;  // that its rounding error goes with, which is far more than `value` where that cancels
  double jump = 0;  // its change on the other side of a kink that lies within rounding
};

struct Factors {
  Factor hidden;
  Factor gate;
  Factor up;
};

class UnitModel {
 public:
  explicit UnitModel(const Case& spec)
      : block_(spec.block),
        deviation_(input_deviation(spec)),
        delta_deviation_(std::sqrt(static_cast<double>(spec.d) / static_cast<double>(spec.hidden))),
        // Sums are as exact as their products, and are then rounded to the stored format.
        sum_error_(traits_of(spec.precision == Precision::tf32 ? spec.precision : Precision::f32).error_bound),
        storing_error_(traits_of(spec.precision).error_bound / 2) {}

  Factors operator()(const UnitInputs& in) const {
    const UnitOutputs exact = differentiate(block_, in);
    Factors factors{{exact.hidden}, {exact.gate_gradient}, {exact.up_gradient}};
    const auto widen = [&](double Factor::* field, const UnitOutputs& other, double times = 1) {
      const auto cover = [&](Factor& factor, double value) {
        factor.*field = std::max(factor.*field, times * std::abs(value - factor.value));
      };
      cover(factors.hidden, other.hidden);
      cover(factors.gate, other.gate_gradient);
      cover(factors.up, other.up_gradient);
    };
    // The rounding error of a pre-activation is proportional to the inputs' standard deviation, and the slope carries
    // it to the output. Activations bend within a distance of 1, and on one side only.
    widen(&Factor::size, {});
    for (const double step : {-1, 1}) {
      if (block_.gated) widen(&Factor::size, differentiate(block_, {in.gate + step, in.up, in.delta}), deviation_);
      widen(&Factor::size, differentiate(block_, {in.gate, in.up + step, in.delta}), deviation_);
    }
    widen(&Factor::size, differentiate(block_, {in.gate, in.up, in.delta + delta_deviation_}));
    // Where an activation is flat, the slope carries nothing, and the kernel's approximation of it sets the error.
    const double least = (deviation_ + (block_.gated ? std::abs(in.up) : 0)) / 8;
    factors.hidden.size = std::max(factors.hidden.size, least);
    for (Factor* factor : {&factors.gate, &factors.up}) factor->size = std::max(factor->size, least * delta_deviation_);

    const UnitInputs crossed{across_kink(in.gate, true), across_kink(in.up, false), in.delta};
    if (crossed.gate != in.gate) widen(&Factor::jump, differentiate(block_, {crossed.gate, in.up, in.delta}));
    if (crossed.up != in.up) widen(&Factor::jump, differentiate(block_, {in.gate, crossed.up, in.delta}));
    if (crossed.gate != in.gate && crossed.up != in.up) widen(&Factor::jump, differentiate(block_, crossed));
    return factors;
  }

 private:
  // Just past a kink that lies within rounding of z, or else z.
  double across_kink(double z, bool is_gate) const {
    const bool is_relu = block_.activation == Activation::relu && is_gate == block_.gated;
    if (!is_relu && block_.activation != Activation::clamped_swiglu) return z;
    const double kink = is_relu ? 0 : is_gate ? kSwigluLimit : std::copysign(kSwigluLimit, z);
    if (std::abs(z - kink) > sum_error_ * deviation_ + storing_error_ * std::abs(kink)) return z;
    const bool is_outside = kink < 0 ? z < kink : z > kink;
    return is_outside ? kink : kink + std::copysign(1e-9, kink);
  }

  BlockType block_;
  double deviation_;
  double delta_deviation_;
  double sum_error_;
  double storing_error_;
};

double squares_of(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

void count_term(Line& line, const Factor& factor, double vector_squares) {
  ++line.terms;
  line.term_squares += factor.size * factor.size * vector_squares;
  line.jump_squares += factor.jump * factor.jump * vector_squares;
}

FFNBENCH_VECTORISED void add_term(Line& line, const Factor& factor, const double* vector, double vector_squares) {
  for (std::size_t i = 0; i < line.expected.size(); ++i) line.expected[i] += factor.value * vector[i];
  count_term(line, factor, vector_squares);
}

// The sum of squares of each row.
std::vector<double> row_squares(const Weights& weights) {
  std::vector<double> squares(weights.rows());
#pragma omp parallel
  {
    std::vector<float> row(weights.columns());
#pragma omp for schedule(static)
    for (std::int64_t index = 0; index < weights.rows(); ++index) {
      weights.read(index * weights.columns(), row);
      squares[index] = std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0F);
    }
  }
  return squares;
}

// dx of these tokens, first for one input and then for the other.
std::vector<Line> token_lines(const Case& spec, const Operands& operands, std::span<const std::int64_t> tokens) {
  const std::vector<UnitInputs> inputs =
      unit_inputs(operands, rows_of(operands.inputs, tokens), rows_of(operands.output_gradients, tokens));
  std::vector<Factors> factors(inputs.size());
  const UnitModel model(spec);
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < inputs.size(); ++i) factors[i] = model(inputs[i]);

  std::vector<Line> lines;
  lines.reserve(kInputCount * tokens.size());
  for (std::size_t i = 0; i < kInputCount * tokens.size(); ++i) {
    lines.push_back({Gradient::dx, false, tokens[i % tokens.size()], std::vector<double>(spec.d)});
  }
  for (const auto& [layer, which] : {std::pair{&operands.gate, &Factors::gate}, {&operands.up, &Factors::up}}) {
    if (!layer->weights) continue;
    const std::vector<double> squares = row_squares(*layer->weights);
    Rows values(factors.size());
    for (std::size_t i = 0; i < factors.size(); ++i) {
      values[i] = (factors[i].*which).value;
      count_term(lines[i / spec.hidden], factors[i].*which, squares[i % spec.hidden]);
    }
    const Rows sums = project_back(*layer->weights, values);
    for (std::size_t i = 0; i < sums.size(); ++i) lines[i / spec.d].expected[i % spec.d] += sums[i];
  }
  return lines;
}

// The gradients of the weights and biases of these units, which `narrowed` consists of, and of the output's bias.
std::vector<Line> unit_lines(const Case& spec, const Operands& narrowed, std::span<const std::int64_t> units,
                             const Matrix& all_x, const Matrix& all_dy) {
  enum Place : std::size_t { kGate, kUp, kDown, kGateBias, kUpBias, kPerUnit };
  const std::vector<double> zeros(spec.d);
  std::vector<Line> lines;
  for (const std::int64_t unit : units) {
    lines.insert(lines.end(), {{Gradient::dw_gate, false, unit, zeros},
                               {Gradient::dw_up, false, unit, zeros},
                               {Gradient::dw_down, true, unit, zeros},
                               {Gradient::db_gate, true, unit, {0}},
                               {Gradient::db_up, true, unit, {0}}});
  }
  Line output_bias{Gradient::db_down, false, 0, zeros};
  const UnitModel model(spec);
  const std::int64_t at_once = std::max<std::int64_t>(kValuesAtOnce / std::max(spec.d, std::ssize(units)), 1);
  for (std::int64_t first = 0; first < spec.batch; first += at_once) {
    std::vector<std::int64_t> tokens(std::min(at_once, spec.batch - first));
    std::iota(tokens.begin(), tokens.end(), first);
    const Rows x = rows_of(all_x, tokens);
    const Rows dy = rows_of(all_dy, tokens);
    const std::vector<UnitInputs> inputs = unit_inputs(narrowed, x, dy);
    std::vector<std::pair<double, double>> squares;
    for (std::size_t at = 0; at < x.size(); at += spec.d) {
      squares.emplace_back(squares_of(std::span(x).subspan(at, spec.d)), squares_of(std::span(dy).subspan(at, spec.d)));
      add_term(output_bias, {1, 1}, &dy[at], squares.back().second);
    }
#pragma omp parallel for schedule(static)
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      constexpr double kOne = 1;
      Line* own = &lines[unit * kPerUnit];
      for (std::size_t token = 0; token < tokens.size(); ++token) {
        const Factors factors = model(inputs[token * units.size() + unit]);
        add_term(own[kGate], factors.gate, &x[token * spec.d], squares[token].first);
        add_term(own[kUp], factors.up, &x[token * spec.d], squares[token].first);
        add_term(own[kDown], factors.hidden, &dy[token * spec.d], squares[token].second);
        add_term(own[kGateBias], factors.gate, &kOne, 1);
        add_term(own[kUpBias], factors.up, &kOne, 1);
      }
    }
  }
  lines.push_back(std::move(output_bias));
  std::erase_if(lines, [&](const Line& line) { return !has_gradient(spec, line.gradient); });
  return lines;
}

// ‖actual − expected‖, less what kinks explain, over ‖expected‖ or the size of its terms.
double error_of(const Line& line, const MatrixView& actual) {
  std::vector<float> values(line.expected.size());
  if (line.is_column) {
    for (std::int64_t row = 0; row < actual.rows(); ++row)
      actual.read(row * actual.columns() + line.index, {&values[row], 1});
  } else {
    actual.read(line.index * actual.columns(), values);
  }
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) squares += std::pow(values[i] - line.expected[i], 2);
  // A short line, or one of few terms, has few errors to average over, so by chance they can be several times the
  // usual.
  const double chance = 1 + 3 / std::sqrt(static_cast<double>(std::min(std::ssize(values), line.terms)));
  const double difference = std::sqrt(squares) - chance * std::sqrt(line.jump_squares);
  const double scale = std::max(std::sqrt(squares_of(line.expected)), chance * std::sqrt(line.term_squares));
  return difference > 0 ? difference / scale : 0;
}

}  // namespace

GradientKey::GradientKey(const Case& spec, const Operands& operands, std::span<const std::int64_t> tokens,
                         std::uint64_t seed)
    : precision_(spec.precision) {
  std::vector<Line> of_tokens = token_lines(spec, operands, tokens);
  const std::vector<std::int64_t> units = pick_evenly(spec.hidden, checked_unit_count(spec), seed + 1);
  const Operands narrowed = with_units(operands, units);
  for (int input = 0; input < kInputCount; ++input) {
    lines_[input] = unit_lines(spec, narrowed, units, *operands.inputs[input], *operands.output_gradients[input]);
    std::ranges::move(std::span(of_tokens).subspan(input * tokens.size(), tokens.size()),
                      std::back_inserter(lines_[input]));
  }
}

std::int64_t GradientKey::bytes_needed(const Case& spec, std::int64_t tokens) {
  const std::int64_t for_tokens = kInputCount * tokens * (4 * spec.d + 16 * spec.hidden + 16);
  const std::int64_t for_units = checked_unit_count(spec) * (10 * spec.d + 100) + 10 * kValuesAtOnce;
  return (for_tokens + for_units) * std::int64_t{sizeof(double)};
}

Verdict GradientKey::check(const Gradients& gradients, int input) const {
  for (const Gradient which : magic_enum::enum_values<Gradient>()) {
    if (std::string fault = unwritten_fault(name_of(which), gradients[which]); !fault.empty()) return {{}, fault};
  }
  const double bound = traits_of(precision_).error_bound;
  Verdict verdict{0};
  for (const Line& line : lines_[input]) {
    const MatrixView& actual = gradients[line.gradient];
    if (actual.rows() == 0) return {{}, fmt::format("{} is missing", name_of(line.gradient))};
    const double error = error_of(line, actual);
    if (error <= verdict.error) continue;
    verdict.error = error;
    if (error <= bound) continue;
    verdict.fault = fmt::format("{} is off by {:.1e}, and {} allows {:.0e}; see its {} {}", name_of(line.gradient),
                                error, name_of(precision_), bound, line.is_column ? "column" : "row", line.index);
  }
  return verdict;
}

}  // namespace ffnbench
