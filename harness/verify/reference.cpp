#include "verify/reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "formats/quantise.h"
#include "support/vectorised.h"

namespace ffnbench {
namespace {

// A tile of weights is widened once and serves every token, while one token's slice serves all of its rows.
constexpr std::int64_t kTileRows = 8;
constexpr std::int64_t kTileColumns = 1024;
using Tile = std::array<std::array<float, kTileColumns>, kTileRows>;

FFNBENCH_VECTORISED std::array<double, kTileRows> multiply(const Tile& tile, const double* token, std::int64_t count) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3, s4, s5, s6, s7)
  for (std::int64_t i = 0; i < count; ++i) {
    s0 += tile[0][i] * token[i];
    s1 += tile[1][i] * token[i];
    s2 += tile[2][i] * token[i];
    s3 += tile[3][i] * token[i];
    s4 += tile[4][i] * token[i];
    s5 += tile[5][i] * token[i];
    s6 += tile[6][i] * token[i];
    s7 += tile[7][i] * token[i];
  }
  return {s0, s1, s2, s3, s4, s5, s6, s7};
}

// In int8 and fp8, rounding the activations is part of what the precision means.
void round_tokens(Format format, Rows& in, std::int64_t inputs) {
#pragma omp parallel for schedule(static)
  for (std::int64_t first = 0; first < std::ssize(in); first += inputs) {
    std::vector<float> token(&in[first], &in[first] + inputs);
    round_token(format, token);
    std::ranges::copy(token, &in[first]);
  }
}

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

}  // namespace

Rows project(const Layer& layer, Rows in) {
  const std::int64_t outputs = layer.weights->rows();
  const std::int64_t inputs = layer.weights->columns();
  const std::int64_t tokens = std::ssize(in) / inputs;
  if (has_row_scales(layer.weights->format())) round_tokens(layer.weights->format(), in, inputs);
  Rows out(tokens * outputs);
#pragma omp parallel
  {
    Tile tile{};
#pragma omp for schedule(static)
    for (std::int64_t row = 0; row < outputs; row += kTileRows) {
      const std::int64_t rows = std::min(kTileRows, outputs - row);
      for (std::int64_t column = 0; column < inputs; column += kTileColumns) {
        const std::int64_t columns = std::min(kTileColumns, inputs - column);
        for (std::int64_t r = 0; r < rows; ++r) {
          layer.weights->read((row + r) * inputs + column, std::span(tile[r]).first(columns));
        }
        for (std::int64_t token = 0; token < tokens; ++token) {
          const auto sums = multiply(tile, &in[token * inputs + column], columns);
          for (std::int64_t r = 0; r < rows; ++r) out[token * outputs + row + r] += sums[r];
        }
      }
    }
  }
  if (layer.bias) {
    std::vector<float> bias(outputs);
    layer.bias->read(0, bias);
    for (std::int64_t i = 0; i < std::ssize(out); ++i) out[i] += bias[i % outputs];
  }
  return out;
}

Rows rows_of(const Matrix& matrix, std::span<const std::int64_t> tokens) {
  Rows rows;
  rows.reserve(tokens.size() * matrix.columns());
  std::vector<float> row(matrix.columns());
  for (const std::int64_t token : tokens) {
    matrix.read(token * matrix.columns(), row);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return rows;
}

Rows rows_of(const Inputs& inputs, std::span<const std::int64_t> tokens) {
  Rows rows;
  for (const auto& input : inputs) std::ranges::copy(rows_of(*input, tokens), std::back_inserter(rows));
  return rows;
}

double activate(Activation activation, double z) {
  switch (activation) {
    case Activation::relu: return std::max(z, 0.0);
    case Activation::relu2: return z > 0 ? z * z : 0;
    case Activation::gelu: return z * std::erfc(-z / std::numbers::sqrt2) / 2;
    case Activation::gelu_tanh:
      return z * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (z + 0.044715 * z * z * z))) / 2;
    case Activation::quick_gelu: return z * sigmoid(1.702 * z);
    case Activation::silu: return z * sigmoid(z);
    case Activation::sigmoid: return sigmoid(z);
    case Activation::clamped_swiglu: return activate(Activation::quick_gelu, std::min<double>(z, kSwigluLimit));
    case Activation::identity: break;
  }
  return z;
}

double gated_value(Activation activation, double up) {
  return activation == Activation::clamped_swiglu ? std::clamp<double>(up, -kSwigluLimit, kSwigluLimit) + 1 : up;
}

ReferencePass reference_forward(const BlockType& block, const Operands& operands, const Rows& x) {
  Rows hidden = project(operands.up, x);
  const Rows gate = block.gated ? project(operands.gate, x) : Rows{};
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < hidden.size(); ++i) {
    hidden[i] = block.gated ? activate(block.activation, gate[i]) * gated_value(block.activation, hidden[i])
                            : activate(block.activation, hidden[i]);
  }
  Rows y = project(operands.down, hidden);
  return {std::move(hidden), std::move(y)};
}

}  // namespace ffnbench
