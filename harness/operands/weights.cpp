#include "operands/weights.h"

#include <algorithm>
#include <array>

#include "formats/block_codec.h"
#include "formats/quantise.h"
#include "operands/matrix.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kChunk = 1024;
using StoredChunk = std::array<std::byte, kChunk * sizeof(float)>;  // in any format

}  // namespace

Weights::Weights(Format format, std::int64_t rows, std::int64_t columns, ValueSource source)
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

void Weights::source_padded(std::int64_t row, std::int64_t column, std::span<float> values) const {
  const std::int64_t real = row < rows_ ? std::clamp<std::int64_t>(columns_ - column, 0, std::ssize(values)) : 0;
  source_(row * columns_ + column, values.first(real));
  std::ranges::fill(values.subspan(real), 0.0F);
}

void Weights::copy_padded(std::int64_t row, std::int64_t first_column, std::int64_t count, void* stored,
                          std::uint16_t* block_scales) const {
  std::array<float, kChunk> chunk;
  for (std::int64_t done = 0; done < count; done += kChunk) {
    const auto values = std::span(chunk).first(std::min(kChunk, count - done));
    source_padded(row, first_column + done, values);
    auto* to = static_cast<std::uint8_t*>(stored) + done * element_bytes(format_);
    if (has_block_scales(format_)) {
      StoredChunk blocks;
      encode_blocks(format_, values, blocks.data());
      read_codes(format_, blocks.data(), {to, values.size()}, block_scales + done / kQuantBlockSize);
    } else if (has_row_scales(format_)) {
      quantise_with(format_, row < rows_ ? row_magnitudes_[row] : 0, values, to);
    } else {
      store_values(number_format(format_), values, reinterpret_cast<std::byte*>(to));
    }
  }
}

void Weights::read(std::int64_t first, std::span<float> values) const {
  alignas(float) StoredChunk stored;
  while (!values.empty()) {
    const std::int64_t row = first / columns_;
    const std::int64_t column = first % columns_;
    const std::int64_t skipped = has_block_scales(format_) ? column % kQuantBlockSize : 0;
    const auto part = values.first(std::min({kChunk - skipped, columns_ - column, std::ssize(values)}));
    if (has_block_scales(format_)) {
      std::array<float, kChunk> chunk;
      const auto whole = std::span(chunk).first(round_up(skipped + std::ssize(part), kQuantBlockSize));
      source_padded(row, column - skipped, whole);
      encode_blocks(format_, whole, stored.data());
      decode_blocks(format_, stored.data(), whole);
      std::ranges::copy(whole.subspan(skipped, part.size()), part.begin());
    } else {
      copy_padded(row, column, std::ssize(part), stored.data());
      has_row_scales(format_)
          ? dequantise(format_, reinterpret_cast<const std::uint8_t*>(stored.data()), row_scale(row), part)
          : load_values(number_format(format_), stored.data(), part);
    }
    first += std::ssize(part);
    values = values.subspan(part.size());
  }
}

}  // namespace ffnbench
