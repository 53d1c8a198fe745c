#pragma once

#include <cstdint>

namespace ffnbench {

// How a number is held in memory.
enum class NumberFormat { f32, f16, bf16 };

// How weights are held: as numbers, or as small codes that scales multiply.
//   int8, fp8    a byte for each weight, and an f32 scale for each row
//   q8_0, q4_0   8 or 4 bits for each weight, and an f16 scale for each run of 32 in a row
enum class WeightFormat { f32, f16, bf16, int8, fp8, q8_0, q4_0 };

// What the user asks for: formats, together with the arithmetic allowed on them.
enum class Precision { f32, tf32, f16, bf16, int8, fp8, q8_0, q4_0 };

inline constexpr int kRunLength = 32;

constexpr std::int64_t bytes_of(NumberFormat format) { return format == NumberFormat::f32 ? 4 : 2; }

constexpr bool has_row_scales(WeightFormat format) {
  return format == WeightFormat::int8 || format == WeightFormat::fp8;
}
constexpr bool has_run_scales(WeightFormat format) {
  return format == WeightFormat::q8_0 || format == WeightFormat::q4_0;
}
constexpr bool is_quantised(WeightFormat format) { return has_row_scales(format) || has_run_scales(format); }

// Without the scales.
constexpr int bits_of(WeightFormat format) {
  if (is_quantised(format)) return format == WeightFormat::q4_0 ? 4 : 8;
  return format == WeightFormat::f32 ? 32 : 16;
}

// Of one weight before it is packed, when a 4-bit code still has a byte to itself.
constexpr int element_bytes(WeightFormat format) { return (bits_of(format) + 7) / 8; }

// Of weights that are not quantised.
constexpr NumberFormat number_format(WeightFormat format) {
  if (format == WeightFormat::f32) return NumberFormat::f32;
  return format == WeightFormat::f16 ? NumberFormat::f16 : NumberFormat::bf16;
}

constexpr WeightFormat weight_format(NumberFormat format) {
  if (format == NumberFormat::f32) return WeightFormat::f32;
  return format == NumberFormat::f16 ? WeightFormat::f16 : WeightFormat::bf16;
}

// With the scales. A last run is stored whole.
constexpr std::int64_t row_bytes(WeightFormat format, std::int64_t columns) {
  if (has_run_scales(format)) return (columns + kRunLength - 1) / kRunLength * (kRunLength * bits_of(format) / 8 + 2);
  return columns * bits_of(format) / 8 + (has_row_scales(format) ? 4 : 0);
}

struct PrecisionTraits {
  NumberFormat storage;  // of biases, x and y
  WeightFormat weights;
  double error_bound;  // a few times the error of a correct kernel
};

constexpr PrecisionTraits traits_of(Precision precision) {
  switch (precision) {
    case Precision::tf32: return {NumberFormat::f32, WeightFormat::f32, 2e-3};
    case Precision::f16: return {NumberFormat::f16, WeightFormat::f16, 2e-3};
    case Precision::bf16: return {NumberFormat::bf16, WeightFormat::bf16, 1e-2};
    case Precision::int8: return {NumberFormat::f16, WeightFormat::int8, 3e-2};
    case Precision::fp8: return {NumberFormat::f16, WeightFormat::fp8, 5e-2};
    case Precision::q8_0: return {NumberFormat::f16, WeightFormat::q8_0, 3e-2};
    case Precision::q4_0: return {NumberFormat::f16, WeightFormat::q4_0, 3e-2};
    case Precision::f32: break;
  }
  return {NumberFormat::f32, WeightFormat::f32, 1e-5};
}

}  // namespace ffnbench
