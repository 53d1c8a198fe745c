#pragma once

#include <cstdint>

#include "ffn/matrix.h"
#include "ffn/weights.h"

// Normally distributed values with zero mean. Each depends on `key` and its position alone, so a 16-bit matrix is
// the f32 matrix rounded, and a larger batch starts with the same tokens.
namespace ffnbench {

ValueSource normal_values(double variance, std::uint64_t key);

// Generated in parallel.
Matrix normal_matrix(NumberFormat format, std::int64_t rows, std::int64_t columns, std::uint64_t key,
                     double variance = 1);

}  // namespace ffnbench
