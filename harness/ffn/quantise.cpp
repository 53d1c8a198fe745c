#include "ffn/quantise.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ffn/small_floats.h"
#include "ffn/vectorised.h"

namespace ffnbench {
namespace {

// Rounds to nearest even: next to 1.5 · 2²³, f32 values are whole numbers.
std::uint8_t to_int8(float value) { return static_cast<std::uint8_t>(std::bit_cast<std::uint32_t>(value + 0x1.8p23F)); }

float inverse_of(float scale) { return scale == 0 ? 0 : 1 / scale; }

template <int kBits>
void pack_words(std::span<const std::uint8_t> codes, std::uint32_t* words) {
  constexpr int kPerWord = 32 / kBits;
  for (std::size_t first = 0; first < codes.size(); first += kPerWord) {
    std::uint32_t word = 0;
    for (int i = 0; i < kPerWord; ++i) {
      word |= ((codes[first + i] + (1U << (kBits - 1))) & ((1U << kBits) - 1)) << (i / 2 * kBits + i % 2 * 16);
    }
    words[first / kPerWord] = word;
  }
}

}  // namespace

FFNBENCH_VECTORISED float largest_magnitude(std::span<const float> values) {
  std::uint32_t largest = 0;  // magnitudes order as their bits do, and integers vectorise
  for (const float value : values) largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFF);
  return std::bit_cast<float>(largest);
}

FFNBENCH_VECTORISED void quantise_with(WeightFormat format, float largest, std::span<const float> values,
                                       std::uint8_t* codes) {
  const float factor = largest == 0 ? 0 : largest_code(format) / largest;
  if (format == WeightFormat::fp8) {
    for (std::size_t i = 0; i < values.size(); ++i) codes[i] = to_e4m3(values[i] * factor);
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) codes[i] = to_int8(values[i] * factor);
  }
}

FFNBENCH_VECTORISED void quantise_runs(WeightFormat format, std::span<const float> values,
                                       std::uint8_t* __restrict codes, std::uint16_t* __restrict scales) {
  for (std::size_t first = 0; first < values.size(); first += kRunLength) {
    const float* run = &values[first];
    std::uint32_t extreme = 0;  // with the sign as its lowest bit
#pragma omp simd reduction(max : extreme)
    for (int i = 0; i < kRunLength; ++i)
      extreme = std::max(extreme, std::rotl(std::bit_cast<std::uint32_t>(run[i]), 1));
    // q4_0 gives the extreme value, whichever its sign, the one code that has no opposite.
    const bool narrow = format == WeightFormat::q4_0;
    const float scale = narrow ? std::bit_cast<float>(std::rotr(extreme, 1)) / -8
                               : std::bit_cast<float>(extreme >> 1) / largest_code(format);
    const float factor = inverse_of(scale);
    const std::int8_t most = narrow ? 7 : 127;
#pragma omp simd
    for (int i = 0; i < kRunLength; ++i) {
      codes[first + i] = std::min(static_cast<std::int8_t>(to_int8(run[i] * factor)), most);
    }
    scales[first / kRunLength] = to_f16(scale);
  }
}

FFNBENCH_VECTORISED void dequantise(WeightFormat format, const std::uint8_t* codes, float scale,
                                    std::span<float> values) {
  if (format == WeightFormat::fp8) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = from_e4m3(codes[i]) * scale;
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(static_cast<std::int8_t>(codes[i])) * scale;
    }
  }
}

void round_token(WeightFormat format, std::span<float> values) {
  const float largest = largest_magnitude(values);
  std::vector<std::uint8_t> codes(values.size());
  quantise_with(format, largest, values, codes.data());
  dequantise(format, codes.data(), largest / largest_code(format), values);
}

void pack_in_pairs(WeightFormat format, std::span<const std::uint8_t> codes, std::uint32_t* words) {
  (format == WeightFormat::q4_0 ? pack_words<4> : pack_words<8>)(codes, words);
}

}  // namespace ffnbench
