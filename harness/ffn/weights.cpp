#include "ffn/weights.h"

#include <algorithm>
#include <array>

#include "ffn/matrix.h"
#include "ffn/quantise.h"
#include "ffn/small_floats.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kChunk = 1024;

}  // namespace

Weights::Weights(WeightFormat format, std::int64_t rows, std::int64_t columns, ValueSource source)
    : format_(format), rows_(rows), columns_(columns), source_(std::move(source)) {
  if (!has_row_scales(format)) return;
  row_magnitudes_.resize(rows);
#pragma omp parallel for schedule(static)
  for (std::int64_t row = 0; row < rows; ++row) {
    std::array<float, kChunk> chunk;
    for (std::int64_t column = 0; column < columns; column += kChunk) {
      const auto values = std::span(chunk).first(std::min(kChunk, columns - column));
      source_(row * columns + column, values);
      row_magnitudes_[row] = std::max(row_magnitudes_[row], largest_magnitude(values));
    }
  }
}

float Weights::row_scale(std::int64_t row) const {
  return row < rows_ ? row_magnitudes_[row] / largest_code(format_) : 0;
}

void Weights::copy_padded(std::int64_t row, std::int64_t first_column, std::int64_t count, void* stored,
                          std::uint16_t* run_scales) const {
  std::array<float, kChunk> chunk;
  for (std::int64_t done = 0; done < count; done += kChunk) {
    const auto values = std::span(chunk).first(std::min(kChunk, count - done));
    const std::int64_t column = first_column + done;
    const std::int64_t real = row < rows_ ? std::clamp<std::int64_t>(columns_ - column, 0, std::ssize(values)) : 0;
    source_(row * columns_ + column, values.first(real));
    std::ranges::fill(values.subspan(real), 0.0F);
    auto* to = static_cast<std::uint8_t*>(stored) + done * element_bytes(format_);
    if (has_run_scales(format_)) {
      quantise_runs(format_, values, to, run_scales + done / kRunLength);
    } else if (has_row_scales(format_)) {
      quantise_with(format_, real > 0 ? row_magnitudes_[row] : 0, values, to);
    } else {
      store_values(number_format(format_), values, reinterpret_cast<std::byte*>(to));
    }
  }
}

void Weights::read(std::int64_t first, std::span<float> values) const {
  alignas(float) std::array<std::uint8_t, kChunk * sizeof(float)> stored;
  std::array<std::uint16_t, kChunk / kRunLength> run_scales{};
  while (!values.empty()) {
    const std::int64_t row = first / columns_;
    const std::int64_t column = first % columns_;
    const std::int64_t skipped = column % kRunLength;
    const std::int64_t count = std::min({kChunk - skipped, columns_ - column, std::ssize(values)});
    copy_padded(row, column - skipped, round_up(skipped + count, kRunLength), stored.data(), run_scales.data());
    const std::uint8_t* wanted = stored.data() + skipped * element_bytes(format_);
    if (has_run_scales(format_)) {
      for (std::int64_t done = 0, run = 0; done < count; ++run) {
        const std::int64_t end = std::min(count, (run + 1) * kRunLength - skipped);
        dequantise(format_, wanted + done, from_f16(run_scales[run]), values.subspan(done, end - done));
        done = end;
      }
    } else if (has_row_scales(format_)) {
      dequantise(format_, wanted, row_scale(row), values.first(count));
    } else {
      load_values(number_format(format_), reinterpret_cast<const std::byte*>(wanted), values.first(count));
    }
    first += count;
    values = values.subspan(count);
  }
}

}  // namespace ffnbench
