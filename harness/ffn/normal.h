#pragma once

#include <cstdint>

#include "ffn/matrix.h"

namespace ffnbench {

// Normally distributed values with zero mean, generated in parallel. Each depends on `key` and its position
// alone, so a 16-bit matrix is the f32 matrix rounded, and a larger batch starts with the same tokens.
Matrix normal_matrix(NumberFormat format, std::int64_t rows, std::int64_t columns, double variance, std::uint64_t key);

}  // namespace ffnbench
