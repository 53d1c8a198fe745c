#include "cpu/highway/strips.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kRunsAtOnce = 8;  // of each row, so that what a strip's rows write stays in the cache

// Signed codes, a byte each, become words in place.
void make_words(WeightFormat format, std::span<std::uint32_t> codes) {
  if (format != WeightFormat::q4_0) {
    for (std::uint32_t& word : codes) word ^= 0x80808080;
    return;
  }
  for (std::size_t i = 0; i < codes.size() / 2; ++i) {
    codes[i] = ((codes[2 * i] & 0x0F0F0F0F) | (codes[2 * i + 1] & 0x0F0F0F0F) << 4) ^ 0x88888888;
  }
}

template <int kWordBytes>
void spread(const std::byte* words, std::int64_t count, std::int64_t rows, std::byte* to) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * rows * kWordBytes, words + i * kWordBytes, kWordBytes);
}

}  // namespace

Strips::Strips(LayerCopies& copies, const Kernels& kernels)
    : copies_(&copies),
      rows_(kernels.strip_rows),
      word_inputs_(kernels.word_inputs),
      count_(2 * ceil_div(copies.weights().rows(), 2 * rows_)),
      runs_(ceil_div(copies.weights().columns(), kRunLength)) {
  const Weights& weights = copies.weights();
  run_bytes_ = rows_ * (kRunLength * bits_of(weights.format()) / 8 + (has_run_scales(weights.format()) ? 2 : 0));
  const std::int64_t outputs = count_ * rows_;
  std::int64_t bytes = count_ * runs_ * run_bytes_;
  if (has_row_scales(weights.format())) scales_at_ = std::exchange(bytes, bytes + outputs * 4);
  if (copies.layer().bias) bias_at_ = std::exchange(bytes, bytes + outputs * 4);

  copies.pack(fmt::format("strips {} {}", rows_, word_inputs_), bytes, [&](std::byte* packed) {
#pragma omp parallel for schedule(static)
    for (std::int64_t index = 0; index < count_; ++index) write_strip(index, packed + index * runs_ * run_bytes_);
    for (std::int64_t row = 0; scales_at_ > 0 && row < outputs; ++row) {
      reinterpret_cast<float*>(packed + scales_at_)[row] = weights.row_scale(row);
    }
    if (bias_at_ > 0) copy_bias(copies.layer(), outputs, packed + bias_at_);
  });
}

void Strips::write_strip(std::int64_t index, std::byte* to) const {
  const Weights& weights = copies_->weights();
  const WeightFormat format = weights.format();
  const std::int64_t steps = kRunLength / word_inputs_;
  const std::int64_t word_bytes = word_inputs_ * bits_of(format) / 8;
  std::array<std::uint32_t, kRunsAtOnce * kRunLength> stored;
  std::array<std::uint16_t, kRunsAtOnce> scales;
  for (std::int64_t first = 0; first < runs_; first += kRunsAtOnce) {
    const std::int64_t runs = std::min(kRunsAtOnce, runs_ - first);
    for (std::int64_t row = 0; row < rows_; ++row) {
      weights.copy_padded(index * rows_ + row, first * kRunLength, runs * kRunLength, stored.data(), scales.data());
      if (is_quantised(format)) make_words(format, std::span(stored).first(runs * kRunLength / 4));
      for (std::int64_t run = 0; run < runs; ++run) {
        const std::byte* words = reinterpret_cast<const std::byte*>(stored.data()) + run * steps * word_bytes;
        std::byte* start = to + (first + run) * run_bytes_;
        (word_bytes == 4 ? spread<4> : spread<2>)(words, steps, rows_, start + row * word_bytes);
        if (has_run_scales(format)) std::memcpy(start + (steps * word_bytes * rows_) + row * 2, &scales[run], 2);
      }
    }
  }
}

}  // namespace ffnbench::cpu
