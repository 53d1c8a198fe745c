#include "formats/quantise.h"

#include <array>
#include <cmath>

#include "formats/block_codec.h"
#include "formats/small_floats.h"
#include "operands/normal.h"
#include "spec/cost.h"
#include "support/enum_name.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

std::vector<int> block_codes(Format format, std::vector<float> values, float expected_scale) {
  const std::size_t given = values.size();
  values.resize(kQuantBlockSize);
  std::vector<std::byte> block(quant_block_bytes(format));
  encode_blocks(format, values, block.data());
  std::array<std::int8_t, kQuantBlockSize> codes{};
  std::uint16_t scale = 0;
  read_codes(format, block.data(), {reinterpret_cast<std::uint8_t*>(codes.data()), codes.size()}, &scale);
  EXPECT_EQ(from_f16(scale), expected_scale);
  return {codes.begin(), codes.begin() + given};
}

TEST(Quantise, BlocksFollowTheRulesOfTheirFormats) {
  using Codes = std::vector<int>;
  EXPECT_EQ(block_codes(Format::q8_0, {-63.5, 10.2, 0.2}, 0.5), (Codes{-127, 20, 0}));
  EXPECT_EQ(block_codes(Format::q4_0, {4, -3.9, 1.1, -0.6}, -0.5), (Codes{-8, 7, -2, 1}));
  EXPECT_EQ(block_codes(Format::q4_0, {-4, 3.9, 1.1}, 0.5), (Codes{-8, 7, 2}));
  EXPECT_EQ(block_codes(Format::q4_0, {0, 0}, 0), (Codes{0, 0}));
}

RC_GTEST_PROP(Quantise, EveryReaderGivesTheWeightsThatGgmlDecodes, (std::uint64_t seed)) {
  constexpr int kColumns = 3 * kQuantBlockSize;
  for (const Format format : magic_enum::enum_values<Format>()) {
    if (!has_block_scales(format)) continue;
    const Weights weights(format, 1, kColumns, normal_values(1, seed));
    std::array<float, kColumns> decoded{};
    std::array<std::int8_t, kColumns> codes{};
    std::array<std::uint16_t, 3> scales{};
    weights.read(0, decoded);
    weights.copy_padded(0, 0, kColumns, codes.data(), scales.data());
    for (int i = 0; i < kColumns; ++i)
      RC_ASSERT(decoded[i] == static_cast<float>(codes[i]) * from_f16(scales[i / kQuantBlockSize]));
  }
}

TEST(Quantise, WeightBytesCountTheScales) {
  const auto bits_per_weight = [](Precision precision) {
    const Case spec{.d = 1024, .hidden = 1024, .precision = precision};
    return 8.0 * static_cast<double>(weight_bytes(spec)) / static_cast<double>(weight_count(spec));
  };
  EXPECT_EQ(bits_per_weight(Precision::q4_0), 4.5);
  EXPECT_EQ(bits_per_weight(Precision::q8_0), 8.5);
  EXPECT_EQ(bits_per_weight(Precision::int8), 8 + 32.0 / 1024);
  EXPECT_EQ(weight_bytes({1, 33, 1, block_named("relu"), true, Precision::q4_0}), 33 * 18 + 2 * 18 + 34 * 2);
}

RC_GTEST_PROP(Quantise, EachWeightStaysWithinAStepOfItsSource, ()) {
  const auto format = *rc::gen::element(Format::int8, Format::fp8, Format::q8_0, Format::q4_0);
  const std::int64_t columns = *rc::gen::resize(100, rc::gen::inRange(1, 2500));
  const ValueSource source = normal_values(1, *rc::gen::arbitrary<std::uint64_t>());
  std::vector<float> exact(columns);
  std::vector<float> stored(columns);
  source(2 * columns, exact);
  Weights(format, 3, columns, source).read(2 * columns, stored);
  const std::int64_t span = has_block_scales(format) ? kQuantBlockSize : columns;
  for (std::int64_t first = 0; first < columns; first += span) {
    const std::int64_t count = std::min(span, columns - first);
    const float largest = largest_magnitude(std::span(exact).subspan(first, count));
    for (std::int64_t i = first; i < first + count; ++i) {
      const float allowed = format == Format::fp8    ? std::abs(exact[i]) / 16 + largest / 448 / 1024
                            : format == Format::q4_0 ? largest / 8
                                                     : largest / 254;
      RC_ASSERT(std::abs(stored[i] - exact[i]) <= allowed + std::abs(exact[i]) / 2048);  // and the scale is f16
    }
  }
}

TEST(Quantise, ATokenOfZerosStaysZero) {
  for (const Format format : {Format::int8, Format::fp8}) {
    std::vector<float> token(5);
    round_token(format, token);
    EXPECT_EQ(token, std::vector<float>(5));
  }
}

TEST(Quantise, PairsLieInTheTwoHalvesOfAWord) {
  const std::array<std::uint8_t, 8> codes = {0xF8, 1, 2, 3, 4, 5, 6, 7};
  std::array<std::uint32_t, 2> words{};
  pack_in_pairs(Format::q4_0, codes, words.data());
  EXPECT_EQ(words[0], 0xFDB9ECA0);
  pack_in_pairs(Format::q8_0, codes, words.data());
  EXPECT_EQ(words, (std::array<std::uint32_t, 2>{0x83818278, 0x87858684}));
}

}  // namespace
}  // namespace ffnbench
