#pragma once

#include <cstdint>
#include <span>

#include "ffn/precision.h"

// Values to codes and back. A code is one byte: a signed integer (−8 to 7 in q4_0), or an e4m3 number in fp8.
namespace ffnbench {

// The code of a row's or a token's largest magnitude.
constexpr float largest_code(WeightFormat format) { return format == WeightFormat::fp8 ? 448 : 127; }

float largest_magnitude(std::span<const float> values);

// For int8 and fp8, where `largest` is that of the whole row or token. The scale is largest / largest_code.
void quantise_with(WeightFormat format, float largest, std::span<const float> values, std::uint8_t* codes);

// For q8_0 and q4_0, by llama.cpp's rules. `values` is whole runs, and each gets an f16 scale.
void quantise_runs(WeightFormat format, std::span<const float> values, std::uint8_t* codes, std::uint16_t* scales);

void dequantise(WeightFormat format, const std::uint8_t* codes, float scale, std::span<float> values);

// What int8 or fp8 leaves of one token's activations.
void round_token(WeightFormat format, std::span<float> values);

// Packs q8_0 or q4_0 codes, a multiple of 8, into 32-bit words as GPUs want them: offset by 128 or 8, with codes 2i
// and 2i + 1 of a word at bit i·bits of its low and its high half. One shift and mask then gives a pair of f16.
void pack_in_pairs(WeightFormat format, std::span<const std::uint8_t> codes, std::uint32_t* words);

}  // namespace ffnbench
