#include "vulkan/device/probe_data.h"

#include <bit>
#include <functional>
#include <span>

#include "operands/normal.h"

namespace ffnbench::vulkan {
namespace {

// In int8 the operands are the bytes of random f32 values.
std::vector<float> values_of(const Matrix& operands, bool in_int8) {
  const auto* codes = reinterpret_cast<const std::int8_t*>(operands.data());
  if (in_int8) return {codes, codes + operands.bytes()};
  std::vector<float> values(operands.size());
  operands.read(0, values);
  return values;
}

ProbeData matrix_data(const Constants& c, std::uint32_t rounds) {
  constexpr std::int64_t kApart = 4096;  // elements from one operand to the next, as in matrix_probe.comp
  const bool in_int8 = c.weights == Format::int8;
  Matrix operands =
      normal_matrix(in_int8 ? NumberFormat::f32 : number_format(c.weights), c.tile_rows + c.tile_tokens, kApart, 1);
  const std::vector<float> values = values_of(operands, in_int8);
  // Every left operand meets every right one, so the sum of all products is the product of the two sums.
  const auto sum_of = [&](std::int64_t first_operand, std::int64_t count, std::int64_t element) {
    double sum = 0;
    for (std::int64_t i = first_operand; i < first_operand + count; ++i) sum += values[i * kApart + element];
    return sum;
  };
  const std::int64_t rows = c.matrix.rows;
  const std::int64_t tokens = c.matrix.tokens;
  const std::int64_t depth = c.matrix.depth;
  std::vector<double> expected;
  for (std::int64_t column = 0; column < std::int64_t{c.threads} / c.lanes * tokens; ++column) {
    for (std::int64_t row = 0; row < rows; ++row) {
      double sum = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        sum +=
            sum_of(0, c.tile_rows, row * depth + k) * sum_of(c.tile_rows, c.tile_tokens, column % tokens * depth + k);
      }
      expected.push_back(rounds * sum);
    }
  }
  const double flops =
      2.0 * rounds * c.tile_rows * c.tile_tokens * c.matrix.depth * static_cast<double>(expected.size());
  return {std::move(operands), std::move(expected), flops};
}

// A dot product of four signed bytes, modulo 2³².
std::uint32_t dot_of_bytes(std::uint32_t left, std::uint32_t right) {
  std::int32_t sum = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<std::int8_t>(left >> shift) * static_cast<std::int8_t>(right >> shift);
  }
  return static_cast<std::uint32_t>(sum);
}

// One thread of vector_probe.comp. Its operands are vectors of four: two factors, and then the pairs.
template <typename Number>
Number turn_pairs(std::span<const float> own, std::uint32_t rounds, const auto& load, const auto& multiply) {
  Number total = 0;
  for (std::size_t pair = 8; pair < own.size(); pair += 8) {
    for (std::size_t i = 0; i < 4; ++i) {
      Number first = load(own[pair + i]);
      Number second = load(own[pair + 4 + i]);
      for (std::uint32_t round = 0; round < rounds; ++round) {
        first += multiply(second, load(own[i]));
        second += multiply(first, load(own[4 + i]));
      }
      total += first + second;
    }
  }
  return total;
}

ProbeData vector_data(const Constants& c, std::uint32_t rounds) {
  const bool in_int8 = c.weights == Format::int8;
  Matrix operands = normal_matrix(NumberFormat::f32, c.threads, 8 * (std::int64_t{c.tile_rows} + 1), 1);
  std::vector<double> expected;
  for (std::int64_t thread = 0; thread < operands.rows(); ++thread) {
    const std::span own(reinterpret_cast<float*>(operands.row(thread)), operands.columns());
    for (std::size_t i = 0; i < 4; ++i) {  // opposite factors, smaller than 2, make each round a rotation
      own[i] /= 8;
      own[4 + i] = -own[i];
    }
    const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
    expected.push_back(in_int8 ? static_cast<std::int32_t>(turn_pairs<std::uint32_t>(own, rounds, bits, dot_of_bytes))
                               : turn_pairs<double>(own, rounds, std::identity(), std::multiplies<>()));
  }
  const double multiply_adds = 8.0 * rounds * c.threads * c.tile_rows * (in_int8 ? 4 : 1);
  return {std::move(operands), std::move(expected), 2 * multiply_adds};
}

}  // namespace

ProbeData probe_data(const Program& program, std::uint32_t rounds) {
  return (program.shader == Shader::matrix_probe ? matrix_data : vector_data)(program.constants, rounds);
}

}  // namespace ffnbench::vulkan
