#pragma once

#include <cstdint>

// The table of formats. All other code asks it for a format's family and width, and never tests for a block format by
// name. docs/architecture.md lists what a new row needs.
namespace ffnbench {

// How activations and biases are held in memory.
enum class NumberFormat { f32, f16, bf16 };

enum class Format { f32, tf32, f16, bf16, int8, fp8, q8_0, q4_0 };
inline constexpr int kFormatCount = 8;

// What users call the format of a case's weights, which brings with it the arithmetic that is allowed on them.
using Precision = Format;

// Kernels are written once for each family.
enum class Family {
  floats,
  row_scaled,      // a weight is a one-byte code times its row's f32 scale; tokens are quantised likewise
  integer_blocks,  // a weight is an integer code times the f16 scale of its quantisation block, as in ggml
};

// How many adjacent weights of a row make one quantisation block.
inline constexpr int kQuantBlockSize = 32;

struct FormatTraits {
  Format weights;  // how they are stored, which for tf32 is as f32
  Family family;
  int bits;              // of one weight, without the scales
  NumberFormat storage;  // of biases, x and y
  double error_bound;    // a few times the error of a correct kernel
};

// A switch, because device code cannot index a constant array of the host's. A block format's name is ggml's.
constexpr FormatTraits traits_of(Format format) {
  // clang-format off
  switch (format) {
    case Format::tf32: return {Format::f32, Family::floats,         32, NumberFormat::f32,  2e-3};
    case Format::f16:  return {format,      Family::floats,         16, NumberFormat::f16,  2e-3};
    case Format::bf16: return {format,      Family::floats,         16, NumberFormat::bf16, 1e-2};
    case Format::int8: return {format,      Family::row_scaled,      8, NumberFormat::f16,  3e-2};
    case Format::fp8:  return {format,      Family::row_scaled,      8, NumberFormat::f16,  5e-2};
    case Format::q8_0: return {format,      Family::integer_blocks,  8, NumberFormat::f16,  3e-2};
    case Format::q4_0: return {format,      Family::integer_blocks,  4, NumberFormat::f16,  3e-2};
    case Format::f32:  break;
  }
  // clang-format on
  return {Format::f32, Family::floats, 32, NumberFormat::f32, 1e-5};
}

constexpr bool has_row_scales(Format format) { return traits_of(format).family == Family::row_scaled; }
constexpr bool has_block_scales(Format format) { return traits_of(format).family == Family::integer_blocks; }
constexpr bool is_quantised(Format format) { return traits_of(format).family != Family::floats; }
constexpr int bits_of(Format format) { return traits_of(format).bits; }

// Of one weight before it is packed, when a 4-bit code still has a byte to itself.
constexpr int element_bytes(Format format) { return (bits_of(format) + 7) / 8; }

// With its scale.
constexpr int quant_block_bytes(Format format) { return kQuantBlockSize * bits_of(format) / 8 + 2; }

// With the scales. A last quantisation block is stored whole.
constexpr std::int64_t row_bytes(Format format, std::int64_t columns) {
  if (has_block_scales(format)) return (columns + kQuantBlockSize - 1) / kQuantBlockSize * quant_block_bytes(format);
  return columns * bits_of(format) / 8 + (has_row_scales(format) ? 4 : 0);
}

constexpr std::int64_t bytes_of(NumberFormat format) { return format == NumberFormat::f32 ? 4 : 2; }

// Between the two enumerations, for the family of floats.
constexpr NumberFormat number_format(Format format) { return traits_of(format).storage; }
constexpr Format format_of(NumberFormat format) {
  if (format == NumberFormat::f32) return Format::f32;
  return format == NumberFormat::f16 ? Format::f16 : Format::bf16;
}

}  // namespace ffnbench
