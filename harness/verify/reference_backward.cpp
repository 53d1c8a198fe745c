#include "verify/reference_backward.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "support/vectorised.h"

namespace ffnbench {
namespace {

double slope(Activation activation, double z) {
  const auto of_swish = [z](double beta) {
    const double s = activate(Activation::sigmoid, beta * z);
    return s + beta * z * s * (1 - s);
  };
  switch (activation) {
    case Activation::relu: return z > 0 ? 1 : 0;
    case Activation::relu2: return z > 0 ? 2 * z : 0;
    case Activation::gelu:
      return std::erfc(-z / std::numbers::sqrt2) / 2 + z * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    case Activation::gelu_tanh: {
      const double factor = std::sqrt(2 / std::numbers::pi);
      const double t = std::tanh(factor * (z + 0.044715 * z * z * z));
      return (1 + t) / 2 + z * (1 - t * t) * factor * (1 + 3 * 0.044715 * z * z) / 2;
    }
    case Activation::quick_gelu: return of_swish(1.702);
    case Activation::silu: return of_swish(1);
    case Activation::sigmoid: return activate(activation, z) * activate(activation, -z);
    case Activation::clamped_swiglu: return z > kSwigluLimit ? 0 : of_swish(1.702);
    case Activation::identity: break;
  }
  return 1;
}

FFNBENCH_VECTORISED void add_multiple(double* sums, double factor, const float* values, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) sums[i] += factor * values[i];
}

std::shared_ptr<const Weights> weights_of(std::int64_t rows, std::int64_t columns, std::vector<float> values) {
  const auto source = [all = std::move(values)](std::int64_t first, std::span<float> part) {
    std::copy_n(all.data() + first, part.size(), part.begin());
  };
  return std::make_shared<const Weights>(Format::f32, rows, columns, source);
}

Layer with_rows(const Layer& layer, std::span<const std::int64_t> rows) {
  if (!layer.weights) return {};
  const std::int64_t columns = layer.weights->columns();
  std::vector<float> values(rows.size() * columns);
  auto bias = layer.bias ? std::make_shared<Matrix>(NumberFormat::f32, 1, std::ssize(rows)) : nullptr;
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
    layer.weights->read(rows[i] * columns, std::span(values).subspan(i * columns, columns));
    if (bias) layer.bias->read(rows[i], {reinterpret_cast<float*>(bias->data()) + i, 1});
  }
  return {weights_of(std::ssize(rows), columns, std::move(values)), bias};
}

}  // namespace

UnitOutputs differentiate(const BlockType& block, const UnitInputs& in) {
  const Activation activation = block.activation;
  if (!block.gated) return {activate(activation, in.up), 0, in.delta * slope(activation, in.up)};
  const double activated = activate(activation, in.gate);
  const double value = gated_value(activation, in.up);
  const bool is_clamped = activation == Activation::clamped_swiglu && std::abs(in.up) > kSwigluLimit;
  return {activated * value, in.delta * value * slope(activation, in.gate), is_clamped ? 0 : in.delta * activated};
}

std::vector<UnitInputs> unit_inputs(const Operands& operands, const Rows& x, const Rows& dy) {
  const Rows up = project(operands.up, x);
  const Rows gate = operands.gate.weights ? project(operands.gate, x) : Rows(up.size());
  const Rows delta = project_back(*operands.down.weights, dy);
  std::vector<UnitInputs> inputs(up.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = {gate[i], up[i], delta[i]};
  return inputs;
}

Operands with_units(const Operands& operands, std::span<const std::int64_t> units) {
  const Weights& down = *operands.down.weights;
  std::vector<float> columns(down.rows() * units.size());
#pragma omp parallel for schedule(static)
  for (std::int64_t row = 0; row < down.rows(); ++row) {
    for (std::size_t i = 0; i < units.size(); ++i) {
      down.read(row * down.columns() + units[i], {&columns[row * units.size() + i], 1});
    }
  }
  return {.gate = with_rows(operands.gate, units),
          .up = with_rows(operands.up, units),
          .down = {weights_of(down.rows(), std::ssize(units), std::move(columns))}};
}

Rows project_back(const Weights& weights, const Rows& in) {
  constexpr std::int64_t kColumns = 256;  // so that the sums of a few tokens stay in the cache
  const std::int64_t tokens = std::ssize(in) / weights.rows();
  Rows out(tokens * weights.columns());
#pragma omp parallel for schedule(static)
  for (std::int64_t first = 0; first < weights.columns(); first += kColumns) {
    const std::int64_t count = std::min(kColumns, weights.columns() - first);
    std::array<float, kColumns> part;
    for (std::int64_t row = 0; row < weights.rows(); ++row) {
      weights.read(row * weights.columns() + first, std::span(part).first(count));
      for (std::int64_t token = 0; token < tokens; ++token) {
        add_multiple(&out[token * weights.columns() + first], in[token * weights.rows() + row], part.data(), count);
      }
    }
  }
  return out;
}

}  // namespace ffnbench
