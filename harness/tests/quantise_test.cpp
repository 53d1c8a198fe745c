#include "ffn/quantise.h"

#include <array>
#include <cmath>

#include "ffn/cost.h"
#include "ffn/normal.h"
#include "ffn/small_floats.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

std::vector<int> run_codes(WeightFormat format, std::vector<float> values, float expected_scale) {
  const std::size_t given = values.size();
  values.resize(kRunLength);
  std::array<std::int8_t, kRunLength> codes{};
  std::uint16_t scale = 0;
  quantise_runs(format, values, reinterpret_cast<std::uint8_t*>(codes.data()), &scale);
  EXPECT_EQ(from_f16(scale), expected_scale);
  return {codes.begin(), codes.begin() + given};
}

TEST(Quantise, RunsFollowTheRulesOfTheirFormats) {
  using Codes = std::vector<int>;
  EXPECT_EQ(run_codes(WeightFormat::q8_0, {-63.5, 10.2, 0.2}, 0.5), (Codes{-127, 20, 0}));
  EXPECT_EQ(run_codes(WeightFormat::q4_0, {4, -3.9, 1.1, -0.6}, -0.5), (Codes{-8, 7, -2, 1}));
  EXPECT_EQ(run_codes(WeightFormat::q4_0, {-4, 3.9, 1.1}, 0.5), (Codes{-8, 7, 2}));
  EXPECT_EQ(run_codes(WeightFormat::q4_0, {0, 0}, 0), (Codes{0, 0}));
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
  const auto format = *rc::gen::element(WeightFormat::int8, WeightFormat::fp8, WeightFormat::q8_0, WeightFormat::q4_0);
  const std::int64_t columns = *rc::gen::resize(100, rc::gen::inRange(1, 2500));
  const ValueSource source = normal_values(1, *rc::gen::arbitrary<std::uint64_t>());
  std::vector<float> exact(columns);
  std::vector<float> stored(columns);
  source(2 * columns, exact);
  Weights(format, 3, columns, source).read(2 * columns, stored);
  const std::int64_t span = has_run_scales(format) ? kRunLength : columns;
  for (std::int64_t first = 0; first < columns; first += span) {
    const std::int64_t count = std::min(span, columns - first);
    const float largest = largest_magnitude(std::span(exact).subspan(first, count));
    for (std::int64_t i = first; i < first + count; ++i) {
      const float allowed = format == WeightFormat::fp8    ? std::abs(exact[i]) / 16 + largest / 448 / 1024
                            : format == WeightFormat::q4_0 ? largest / 8
                                                           : largest / 254;
      RC_ASSERT(std::abs(stored[i] - exact[i]) <= allowed + std::abs(exact[i]) / 2048);  // and the scale is f16
    }
  }
}

TEST(Quantise, ATokenOfZerosStaysZero) {
  for (const WeightFormat format : {WeightFormat::int8, WeightFormat::fp8}) {
    std::vector<float> token(5);
    round_token(format, token);
    EXPECT_EQ(token, std::vector<float>(5));
  }
}

TEST(Quantise, PairsLieInTheTwoHalvesOfAWord) {
  const std::array<std::uint8_t, 8> codes = {0xF8, 1, 2, 3, 4, 5, 6, 7};
  std::array<std::uint32_t, 2> words{};
  pack_in_pairs(WeightFormat::q4_0, codes, words.data());
  EXPECT_EQ(words[0], 0xFDB9ECA0);
  pack_in_pairs(WeightFormat::q8_0, codes, words.data());
  EXPECT_EQ(words, (std::array<std::uint32_t, 2>{0x83818278, 0x87858684}));
}

}  // namespace
}  // namespace ffnbench
