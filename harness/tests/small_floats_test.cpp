#include "formats/small_floats.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace ffnbench {
namespace {

// For every finite value: it survives the round trip, and what lies between it and the next goes to the nearer.
void expect_nearest_even(float (*widen)(std::uint16_t), std::uint16_t (*narrow)(float), std::uint16_t infinity) {
  for (std::uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    const float low = widen(bits);
    const float high = widen(bits + 1);
    const float middle = low + (high - low) / 2;
    ASSERT_EQ(narrow(low), bits);
    ASSERT_EQ(narrow(-low), bits | 0x8000);
    ASSERT_EQ(widen(bits | 0x8000), -low);
    ASSERT_EQ(narrow(std::nextafter(middle, low)), bits);
    ASSERT_EQ(narrow(std::nextafter(middle, high)), bits + 1);
    ASSERT_EQ(narrow(middle), bits + bits % 2);
  }
  EXPECT_EQ(narrow(std::numeric_limits<float>::max()), infinity);
  EXPECT_TRUE(std::isinf(widen(infinity)));
  EXPECT_TRUE(std::isnan(widen(0xFFFF)));
  EXPECT_TRUE(std::isnan(widen(narrow(std::bit_cast<float>(0xFFFFFFFF)))));
}

TEST(HalfFloats, F16RoundsToNearestEven) { expect_nearest_even(from_f16, to_f16, 0x7C00); }

TEST(HalfFloats, Bf16RoundsToNearestEven) { expect_nearest_even(from_bf16, to_bf16, 0x7F80); }

TEST(HalfFloats, F16HasTheValuesOfTheStandard) {
  for (int bits = 0; bits < 0x7C00; ++bits) {
    const int exponent = bits >> 10;
    const int fraction = bits & 0x3FF;
    ASSERT_EQ(from_f16(bits), exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
  }
  EXPECT_EQ(to_f16(65519), 0x7BFF);
  EXPECT_EQ(to_f16(65520), 0x7C00);
}

TEST(Fp8, HasTheValuesOfE4m3AndRoundsToNearestEven) {
  for (int bits = 0; bits <= 0x7E; ++bits) {
    const float low = from_e4m3(bits);
    ASSERT_EQ(low, bits < 8 ? std::ldexp(bits, -9) : std::ldexp(8 + bits % 8, bits / 8 - 10));
    ASSERT_EQ(from_e4m3(bits | 0x80), -low);
    ASSERT_EQ(to_e4m3(-low), bits | 0x80);
    if (bits == 0x7E) break;
    const float middle = (low + from_e4m3(bits + 1)) / 2;
    ASSERT_EQ(to_e4m3(std::nextafter(middle, 0.0F)), bits);
    ASSERT_EQ(to_e4m3(std::nextafter(middle, 500.0F)), bits + 1);
    ASSERT_EQ(to_e4m3(middle), bits + bits % 2);
  }
  EXPECT_EQ(from_e4m3(to_e4m3(1e9)), 448);
}

}  // namespace
}  // namespace ffnbench
