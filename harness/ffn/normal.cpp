#include "ffn/normal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "ffn/random_bits.h"
#include "ffn/vectorised.h"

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

FFNBENCH_VECTORISED void generate(const Quantiles& quantiles, std::uint64_t key, std::uint64_t first, float deviation,
                                  std::array<float, kChunk>& values) {
  constexpr int kFractionBits = 32 - kCellBits;
  std::array<std::uint32_t, kChunk> uniform;
  for (std::size_t pair = 0; pair < kChunk / 2; ++pair) {
    const std::uint64_t bits = random_bits(key, first / 2 + pair);
    uniform[2 * pair] = static_cast<std::uint32_t>(bits);
    uniform[2 * pair + 1] = static_cast<std::uint32_t>(bits >> 32);
  }
#pragma omp simd
  for (std::size_t i = 0; i < kChunk; ++i) {
    const auto cell = static_cast<int>(uniform[i] >> kFractionBits);
    const float fraction =
        static_cast<float>(static_cast<int>(uniform[i] % (1U << kFractionBits))) / (1 << kFractionBits);
    values[i] = (quantiles[cell] + fraction * (quantiles[cell + 1] - quantiles[cell])) * deviation;
  }
}

}  // namespace

Matrix normal_matrix(NumberFormat format, std::int64_t rows, std::int64_t columns, double variance, std::uint64_t key) {
  static const Quantiles kQuantiles = make_quantiles();
  Matrix matrix(format, rows, columns);
  const auto size = static_cast<std::size_t>(matrix.size());
#pragma omp parallel for schedule(static)
  for (std::size_t first = 0; first < size; first += kChunk) {
    std::array<float, kChunk> values;
    generate(kQuantiles, key, first, static_cast<float>(std::sqrt(variance)), values);
    matrix.write(static_cast<std::int64_t>(first), std::span(values).first(std::min(kChunk, size - first)));
  }
  return matrix;
}

}  // namespace ffnbench
