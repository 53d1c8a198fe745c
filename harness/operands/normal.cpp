#include "operands/normal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "support/random_bits.h"
#include "support/vectorised.h"

namespace ffnbench {
namespace {

constexpr int kCellBits = 12;
constexpr int kCells = 1 << kCellBits;
constexpr std::size_t kChunk = 1024;
using Quantiles = std::array<float, kCells + 1>;

// The normal distribution's quantile function at evenly spaced points. Interpolating in it is several times
// faster than Box-Muller, and takes nothing from libm that could differ between machines once rounded to f32.
Quantiles make_quantiles() {
  constexpr float kEnd = 4;  // gives the two unbounded cells their true mean
  Quantiles quantiles{};
  double z = 0;
  for (int cell = kCells / 2; cell < kCells; ++cell) {
    for (int step = 0; step < 8; ++step) {  // Newton's method, from the previous quantile
      const double excess = std::erfc(-z / std::numbers::sqrt2) / 2 - static_cast<double>(cell) / kCells;
      z -= excess * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
    }
    quantiles[cell] = static_cast<float>(z);
    quantiles[kCells - cell] = -quantiles[cell];
  }
  quantiles.front() = -kEnd;
  quantiles.back() = kEnd;
  return quantiles;
}

// At most kChunk values. One draw of 64 bits serves an even position and the odd one after it.
FFNBENCH_VECTORISED void generate(const Quantiles& quantiles, std::uint64_t key, std::uint64_t first, float deviation,
                                  float* values, std::size_t count) {
  constexpr int kFractionBits = 32 - kCellBits;
  std::array<std::uint64_t, kChunk / 2 + 1> draws;
  const std::size_t draw_count = (first % 2 + count + 1) / 2;
  for (std::size_t i = 0; i < draw_count; ++i) draws[i] = random_bits(key, first / 2 + i);
  std::array<std::uint32_t, kChunk> uniform;
  std::memcpy(uniform.data(), reinterpret_cast<const std::byte*>(draws.data()) + first % 2 * 4, count * 4);
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const auto cell = static_cast<int>(uniform[i] >> kFractionBits);
    const float fraction =
        static_cast<float>(static_cast<int>(uniform[i] % (1U << kFractionBits))) / (1 << kFractionBits);
    values[i] = (quantiles[cell] + fraction * (quantiles[cell + 1] - quantiles[cell])) * deviation;
  }
}

}  // namespace

ValueSource normal_values(double variance, std::uint64_t key) {
  static const Quantiles kQuantiles = make_quantiles();
  return [key, deviation = static_cast<float>(std::sqrt(variance))](std::int64_t first, std::span<float> values) {
    for (std::size_t done = 0; done < values.size(); done += kChunk) {
      generate(kQuantiles, key, first + done, deviation, &values[done], std::min(kChunk, values.size() - done));
    }
  };
}

Matrix matrix_of(NumberFormat format, std::int64_t rows, std::int64_t columns, const ValueSource& source) {
  Matrix matrix(format, rows, columns);
#pragma omp parallel for schedule(static)
  for (std::int64_t first = 0; first < matrix.size(); first += kChunk) {
    std::array<float, kChunk> chunk;
    const auto values = std::span(chunk).first(std::min<std::size_t>(kChunk, matrix.size() - first));
    source(first, values);
    matrix.write(first, values);
  }
  return matrix;
}

}  // namespace ffnbench
