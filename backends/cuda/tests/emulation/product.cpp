#include "cuda/tests/emulation/product.h"

#include <bit>
#include <cmath>

#include "support/vectorised.h"

namespace ffnbench::emulation {
namespace {

std::vector<float> gather(Operand type, std::int64_t depth, const Vectors& vectors) {
  const std::int64_t lines = vectors.is_contiguous ? vectors.count : depth;
  std::vector<float> values(vectors.count * depth);
  std::vector<float> line(vectors.is_contiguous ? depth : vectors.count);
  for (std::int64_t i = 0; i < lines; ++i) {
    decode(type == Operand::tf32 ? Operand::f32 : type,
           static_cast<const std::byte*>(vectors.data) + i * vectors.stride * bytes_of(type), line);
    for (std::int64_t j = 0; j < std::ssize(line); ++j)
      values[vectors.is_contiguous ? i * depth + j : j * depth + i] = line[j];
  }
  for (std::size_t i = 0; type == Operand::tf32 && i < values.size(); ++i) {
    const auto bits = std::bit_cast<std::uint32_t>(values[i]);
    if (std::isfinite(values[i])) values[i] = std::bit_cast<float>((bits + 0x1000) & ~0x1FFFU);
  }
  return values;
}

}  // namespace

FFNBENCH_VECTORISED std::vector<double> dot_products(Operand type, std::int64_t depth, const Vectors& left,
                                                     const Vectors& right) {
  const std::vector<float> a = gather(type, depth, left);
  const std::vector<float> b = gather(type, depth, right);
  std::vector<double> products(left.count * right.count);
  for (std::int64_t i = 0; i < left.count; ++i) {
    for (std::int64_t j = 0; j < right.count; ++j) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::int64_t k = 0; k < depth; ++k) sum += a[i * depth + k] * b[j * depth + k];
      products[i * right.count + j] = sum;
    }
  }
  return products;
}

}  // namespace ffnbench::emulation
