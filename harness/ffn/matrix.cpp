#include "ffn/matrix.h"

#include <cstring>

#include "ffn/small_floats.h"
#include "ffn/vectorised.h"

namespace ffnbench {
namespace {

FFNBENCH_VECTORISED void widen(NumberFormat format, const std::uint16_t* from, float* to, std::size_t count) {
  if (format == NumberFormat::f16) {
    for (std::size_t i = 0; i < count; ++i) to[i] = from_f16(from[i]);
  } else {
    for (std::size_t i = 0; i < count; ++i) to[i] = from_bf16(from[i]);
  }
}

FFNBENCH_VECTORISED void narrow(NumberFormat format, const float* from, std::uint16_t* to, std::size_t count) {
  if (format == NumberFormat::f16) {
    for (std::size_t i = 0; i < count; ++i) to[i] = to_f16(from[i]);
  } else {
    for (std::size_t i = 0; i < count; ++i) to[i] = to_bf16(from[i]);
  }
}

}  // namespace

void load_values(NumberFormat format, const std::byte* stored, std::span<float> values) {
  if (format == NumberFormat::f32) {
    std::memcpy(values.data(), stored, values.size_bytes());
  } else {
    widen(format, reinterpret_cast<const std::uint16_t*>(stored), values.data(), values.size());
  }
}

void store_values(NumberFormat format, std::span<const float> values, std::byte* stored) {
  if (format == NumberFormat::f32) {
    std::memcpy(stored, values.data(), values.size_bytes());
  } else {
    narrow(format, values.data(), reinterpret_cast<std::uint16_t*>(stored), values.size());
  }
}

}  // namespace ffnbench
