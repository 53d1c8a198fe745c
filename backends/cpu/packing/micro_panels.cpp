#include "cpu/packing/micro_panels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "cpu/packing/bias.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kBlocksAtOnce = 8;  // of each row, so that what a panel's rows write stays in the cache

// Signed codes, a byte each, become words in place.
void make_words(Format format, std::span<std::uint32_t> codes) {
  if (bits_of(format) == 8) {
    for (std::uint32_t& word : codes) word ^= 0x80808080;
    return;
  }
  for (std::size_t i = 0; i < codes.size() / 2; ++i) {
    codes[i] = ((codes[2 * i] & 0x0F0F0F0F) | (codes[2 * i + 1] & 0x0F0F0F0F) << 4) ^ 0x88888888;
  }
}

template <int kWordBytes>
void interleave(const std::byte* words, std::int64_t count, std::int64_t rows, std::byte* to) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * rows * kWordBytes, words + i * kWordBytes, kWordBytes);
}

}  // namespace

MicroPanels::MicroPanels(const Region& weights, bool has_bias, const Kernels& kernels)
    : rows_(kernels.panel_rows),
      word_inputs_(kernels.word_inputs),
      count_(2 * ceil_div(weights.rows, 2 * rows_)),
      blocks_(ceil_div(weights.columns, kQuantBlockSize)),
      block_bytes_(rows_ * (has_block_scales(weights.format) ? quant_block_bytes(weights.format)
                                                             : kQuantBlockSize * element_bytes(weights.format))),
      bytes_(count_ * blocks_ * block_bytes_) {
  const std::int64_t float_for_each_row = count_ * rows_ * bytes_of(NumberFormat::f32);
  if (has_row_scales(weights.format)) scales_at_ = std::exchange(bytes_, bytes_ + float_for_each_row);
  if (has_bias) bias_at_ = std::exchange(bytes_, bytes_ + float_for_each_row);
}

Packer MicroPanels::packer() const {
  return {fmt::format("micro-panels {} {}", rows_, word_inputs_), [*this](const Panel& panel, Memory& memory) {
            memory.write(0, bytes_, [&](std::byte* copy) { write(panel.layers.front(), copy); });
            return bytes_;
          }};
}

void MicroPanels::write(const Layer& layer, std::byte* copy) const {
#pragma omp parallel for schedule(static)
  for (std::int64_t index = 0; index < count_; ++index)
    write_panel(*layer.weights, index, copy + index * blocks_ * block_bytes_);
  for (std::int64_t row = 0; scales_at_ > 0 && row < count_ * rows_; ++row) {
    reinterpret_cast<float*>(copy + scales_at_)[row] = layer.weights->row_scale(row);
  }
  if (bias_at_ > 0) copy_bias(layer, count_ * rows_, copy + bias_at_);
}

void MicroPanels::write_panel(const Weights& weights, std::int64_t index, std::byte* to) const {
  const Format format = weights.format();
  const std::int64_t steps = kQuantBlockSize / word_inputs_;
  const std::int64_t word_bytes = word_inputs_ * bits_of(format) / 8;
  std::array<std::uint32_t, kBlocksAtOnce * kQuantBlockSize> stored;
  std::array<std::uint16_t, kBlocksAtOnce> scales;
  for (std::int64_t first = 0; first < blocks_; first += kBlocksAtOnce) {
    const std::int64_t blocks = std::min(kBlocksAtOnce, blocks_ - first);
    for (std::int64_t row = 0; row < rows_; ++row) {
      weights.copy_padded(index * rows_ + row, first * kQuantBlockSize, blocks * kQuantBlockSize, stored.data(),
                          scales.data());
      if (is_quantised(format)) make_words(format, std::span(stored).first(blocks * kQuantBlockSize / 4));
      for (std::int64_t block = 0; block < blocks; ++block) {
        const std::byte* words = reinterpret_cast<const std::byte*>(stored.data()) + block * steps * word_bytes;
        std::byte* start = to + (first + block) * block_bytes_;
        (word_bytes == 4 ? interleave<4> : interleave<2>)(words, steps, rows_, start + row * word_bytes);
        if (has_block_scales(format)) std::memcpy(start + (steps * word_bytes * rows_) + row * 2, &scales[block], 2);
      }
    }
  }
}

}  // namespace ffnbench::cpu
