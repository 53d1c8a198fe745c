#pragma once

#include <cstdint>
#include <span>

#include "formats/formats.h"

// The row-scaled formats, from values to codes and back. A code is one byte: a signed integer in int8, and an e4m3
// number in fp8.
namespace ffnbench {

// The code of a row's or a token's largest magnitude.
constexpr float largest_code(Format format) { return format == Format::fp8 ? 448 : 127; }

float largest_magnitude(std::span<const float> values);

// `largest` is that of the whole row or token. The scale is largest / largest_code.
void quantise_with(Format format, float largest, std::span<const float> values, std::uint8_t* codes);

void dequantise(Format format, const std::uint8_t* codes, float scale, std::span<float> values);

// What int8 or fp8 leaves of one token's activations.
void round_token(Format format, std::span<float> values);

}  // namespace ffnbench
