#pragma once

#include <cstdint>

#include "operands/matrix.h"
#include "operands/weights.h"

// Normally distributed values with zero mean. Each depends on `key` and its position alone, so a 16-bit matrix is
// the f32 matrix rounded, and a larger batch starts with the same tokens.
namespace ffnbench {

ValueSource normal_values(double variance, std::uint64_t key);

// Generated in parallel.
Matrix matrix_of(NumberFormat format, std::int64_t rows, std::int64_t columns, const ValueSource& source);

inline Matrix normal_matrix(NumberFormat format, std::int64_t rows, std::int64_t columns, std::uint64_t key) {
  return matrix_of(format, rows, columns, normal_values(1, key));
}

}  // namespace ffnbench
