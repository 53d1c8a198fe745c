#include "operands/matrix.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/quantise.h"
#include "formats/small_floats.h"
#include "support/vectorised.h"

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
    std::copy_n(stored, values.size_bytes(), reinterpret_cast<std::byte*>(values.data()));
  } else {
    widen(format, reinterpret_cast<const std::uint16_t*>(stored), values.data(), values.size());
  }
}

void store_values(NumberFormat format, std::span<const float> values, std::byte* stored) {
  if (format == NumberFormat::f32) {
    std::ranges::copy(std::as_bytes(values), stored);
  } else {
    narrow(format, values.data(), reinterpret_cast<std::uint16_t*>(stored), values.size());
  }
}

void MatrixView::read(std::int64_t first, std::span<float> values) const {
  while (!values.empty()) {
    const std::int64_t count =
        stride_ == columns_ ? std::ssize(values) : std::min(columns_ - first % columns_, std::ssize(values));
    load_values(format_, data_ + (first / columns_ * stride_ + first % columns_) * bytes_of(format_),
                values.first(count));
    first += count;
    values = values.subspan(count);
  }
}

std::optional<std::int64_t> MatrixView::first_unwritten() const {
  constexpr std::int64_t kChunk = 4096;
  std::int64_t earliest = size();
#pragma omp parallel for schedule(static) reduction(min : earliest)
  for (std::int64_t first = 0; first < size(); first += kChunk) {
    std::array<float, kChunk> chunk;
    const auto values = std::span(chunk).first(std::min(kChunk, size() - first));
    read(first, values);
    if (std::isfinite(largest_magnitude(values))) continue;
    const auto found = std::ranges::find_if_not(values, [](float value) { return std::isfinite(value); });
    earliest = std::min(earliest, first + (found - values.begin()));
  }
  return earliest < size() ? std::optional(earliest) : std::nullopt;
}

}  // namespace ffnbench
