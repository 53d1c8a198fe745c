#include "cuda/packing/weight_layout.h"

#include <algorithm>
#include <array>

#include "backend/panel_packing.h"
#include "formats/block_codec.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

constexpr std::int64_t kStepWords = kStepBytes / 4;

// A lane's 16 bytes hold two adjacent words of row r and two of row r + 8. Tensor cores take them alternately.
std::int64_t place_in_fragments(Format format, std::int64_t row, std::int64_t word) {
  const std::int64_t lane = row % 8 * 4 + word / 2 % 4;
  const std::int64_t within = format == Format::f32 ? row / 8 * 2 + word % 2 : word % 2 * 2 + row / 8;
  return (word / kStepWords * 32 + lane) * 4 + within;
}

void pack_row(WeightLayout layout, const ProjectionShape& shape, const Weights& weights, std::int64_t output,
              std::int64_t row, std::uint32_t* panel, std::uint16_t* panel_scales) {
  constexpr std::int64_t kPart = 512;
  const Format format = shape.weight_format();
  const bool in_fragments = layout == WeightLayout::fragments || has_block_scales(format);
  const std::int64_t per_word = 32 / bits_of(format);
  const std::int64_t row_words = shape.inputs / per_word;
  const std::int64_t step_blocks = kStepWords * per_word / kQuantBlockSize;
  std::array<std::uint32_t, kPart> words;
  std::array<std::uint8_t, kPart> codes;
  std::array<std::uint16_t, kPart / kQuantBlockSize> scales;
  for (std::int64_t first = 0; first < shape.inputs; first += kPart) {
    const std::int64_t count = std::min(kPart, shape.inputs - first);
    if (has_block_scales(format)) {
      weights.copy_padded(output, first, count, codes.data(), scales.data());
      pack_in_pairs(format, std::span(codes).first(count), words.data());
      for (std::int64_t i = 0, block = first / kQuantBlockSize; i < count / kQuantBlockSize; ++i, ++block) {
        panel_scales[((block / step_blocks * 8 + row % 8) * step_blocks + block % step_blocks) * 2 + row / 8] =
            scales[i];
      }
    } else {
      weights.copy_padded(output, first, count, words.data());
    }
    for (std::int64_t i = 0, word = first / per_word; i < count / per_word; ++i, ++word) {
      panel[in_fragments ? place_in_fragments(format, row, word) : row * row_words + word] = words[i];
    }
  }
}

}  // namespace

RowSource source_of_row(WeightLayout layout, const ProjectionShape& shape, std::int64_t row) {
  if (layout == WeightLayout::permuted_rows) {
    // Lane q of a quad holds the sums of rows 8j + 2q and 8j + 2q + 1, for every j.
    const std::int64_t span = shape.gated ? 64 : 32;  // rows behind 32 outputs
    const std::int64_t pair = row % span / 8;
    const std::int64_t first_output = row / span * 32 + row % 8 / 2 * 8;
    const bool even = row % 2 == 0;
    return shape.gated ? RowSource{even, first_output + pair} : RowSource{false, first_output + pair * 2 + row % 2};
  }
  if (!shape.gated) return {false, row};
  if (layout == WeightLayout::fragments) return {row % 16 < 8, row / 16 * 8 + row % 8};
  return {row < shape.outputs, row % shape.outputs};
}

void pack_rows(WeightLayout layout, const ProjectionShape& shape, const Layer& gate, const Layer& up, std::int64_t tile,
               std::byte* packed, std::uint16_t* block_scales) {
  for (std::int64_t row = 0; row < kPanelRows; ++row) {
    const RowSource source = source_of_row(layout, shape, tile * kPanelRows + row);
    pack_row(layout, shape, *(source.gate ? gate : up).weights, source.output, row,
             reinterpret_cast<std::uint32_t*>(packed), block_scales);
  }
}

Packer packer_for(const ProjectionShape& shape, WeightLayout layout) {
  const auto pack = [=](const Panel& whole, Memory& memory) {
    const auto pack_tile = [&](std::int64_t tile, std::byte* packed, std::uint16_t* block_scales) {
      pack_rows(layout, shape, whole.layers.front(), whole.layers.back(), tile, packed, block_scales);
    };
    return pack_panel(shape, shape.format(), shape.weight_rows() / kPanelRows, pack_tile, whole, memory);
  };
  return {std::string(name_of(layout)), pack};
}

}  // namespace ffnbench::cuda
