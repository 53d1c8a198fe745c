#pragma once

#include <cstdint>

namespace ffnbench {

// How a number is held in memory.
enum class NumberFormat { f32, f16, bf16 };

// What the user asks for: a storage format together with the arithmetic allowed on it.
enum class Precision { f32, tf32, f16, bf16 };

constexpr std::int64_t bytes_of(NumberFormat format) { return format == NumberFormat::f32 ? 4 : 2; }

struct PrecisionTraits {
  NumberFormat storage;  // of weights, biases, x and y
  double error_bound;    // a few times the error of a correct kernel
};

constexpr PrecisionTraits traits_of(Precision precision) {
  switch (precision) {
    case Precision::tf32: return {NumberFormat::f32, 2e-3};
    case Precision::f16: return {NumberFormat::f16, 2e-3};
    case Precision::bf16: return {NumberFormat::bf16, 1e-2};
    case Precision::f32: break;
  }
  return {NumberFormat::f32, 1e-5};
}

}  // namespace ffnbench
