#include "formats/quantise.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "formats/small_floats.h"
#include "support/vectorised.h"

namespace ffnbench {
namespace {

// Adding 1.5 · 2²³ rounds to the nearest even whole number, and leaves it in the low bits of the sum.
std::uint8_t to_int8(float value) { return static_cast<std::uint8_t>(std::bit_cast<std::uint32_t>(value + 0x1.8p23F)); }

}  // namespace

FFNBENCH_VECTORISED float largest_magnitude(std::span<const float> values) {
  std::uint32_t largest = 0;  // non-negative floats compare as their bits do, and this vectorises
  for (const float value : values) largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFF);
  return std::bit_cast<float>(largest);
}

FFNBENCH_VECTORISED void quantise_with(Format format, float largest, std::span<const float> values,
                                       std::uint8_t* codes) {
  const float factor = largest == 0 ? 0 : largest_code(format) / largest;
  if (format == Format::fp8) {
    for (std::size_t i = 0; i < values.size(); ++i) codes[i] = to_e4m3(values[i] * factor);
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) codes[i] = to_int8(values[i] * factor);
  }
}

FFNBENCH_VECTORISED void dequantise(Format format, const std::uint8_t* codes, float scale, std::span<float> values) {
  if (format == Format::fp8) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = from_e4m3(codes[i]) * scale;
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(static_cast<std::int8_t>(codes[i])) * scale;
    }
  }
}

void round_token(Format format, std::span<float> values) {
  const float largest = largest_magnitude(values);
  std::vector<std::uint8_t> codes(values.size());
  quantise_with(format, largest, values, codes.data());
  dequantise(format, codes.data(), largest / largest_code(format), values);
}

}  // namespace ffnbench
