#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

// Conversions between f32 and the 16-bit and 8-bit formats, rounding to nearest even. They have no branches, so that
// loops over them vectorise on any processor; the compiler's own _Float16 is a library call per value without F16C.
namespace ffnbench {

constexpr float from_bf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

constexpr std::uint16_t to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
  return static_cast<std::uint16_t>((is_nan ? 0x7FC00000 : bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}

// `a` where the condition holds, else `b`.
constexpr std::uint32_t blend(bool condition, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(condition);
  return (a & mask) | (b & ~mask);
}

inline constexpr std::uint32_t kF16ExponentShift = std::uint32_t{127 - 15} << 23;

constexpr float from_f16(std::uint16_t bits) {
  const std::int32_t magnitude = bits & 0x7FFF;
  const std::uint32_t normal = (static_cast<std::uint32_t>(magnitude) << 13) + kF16ExponentShift;
  const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  const std::uint32_t finite = blend(magnitude < 0x0400, subnormal, normal);
  return std::bit_cast<float>(blend(magnitude >= 0x7C00, normal | 0x7F800000, finite) | ((bits & 0x8000U) << 16));
}

constexpr std::uint16_t to_f16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7FFFFFFF;
  const std::uint32_t normal = (magnitude - kF16ExponentShift + 0x0FFF + ((magnitude >> 13) & 1)) >> 13;
  // Next to 0.5, f32 values lie 2^-24 apart, as f16's subnormals do, so the addition does the rounding.
  const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x07FF;
  const std::uint32_t finite = blend(magnitude < std::bit_cast<std::uint32_t>(0x1p-14F), subnormal, normal);
  const std::uint32_t beyond = blend(magnitude > 0x7F800000, 0x7E00, 0x7C00);  // NaN or infinity
  return static_cast<std::uint16_t>(blend(magnitude < std::bit_cast<std::uint32_t>(0x1p16F), finite, beyond) |
                                    ((bits >> 16) & 0x8000));
}

// e4m3 has no infinity, and its largest magnitude is 448. Its one NaN is never made here.
constexpr float from_e4m3(std::uint8_t bits) {
  return from_f16(static_cast<std::uint16_t>((bits & 0x80) << 8 | (bits & 0x7F) << 7)) * 0x1p8F;
}

constexpr std::uint8_t to_e4m3(float value) {
  constexpr std::uint32_t kExponentShift = std::uint32_t{127 - 7} << 23;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = std::min(bits & 0x7FFFFFFF, std::bit_cast<std::uint32_t>(448.0F));
  const std::uint32_t normal = (magnitude - kExponentShift + 0x7FFFF + ((magnitude >> 20) & 1)) >> 20;
  const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0x1p14F) & 0x0F;
  return static_cast<std::uint8_t>(blend(magnitude < std::bit_cast<std::uint32_t>(0x1p-6F), subnormal, normal) |
                                   ((bits >> 24) & 0x80));
}

}  // namespace ffnbench
