#include "vulkan/packing/weight_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/panel_packing.h"
#include "formats/block_codec.h"
#include "vulkan/device/device_memory.h"
#include "vulkan/kernels/candidates.h"
#include "vulkan/kernels/helper_programs.h"

namespace ffnbench::vulkan {
namespace {

struct WeightLayout {
  std::int64_t rows;  // of a tile
  std::int64_t depth;
  bool driver_order;
};

// Where weight or block scale number `index` of one row goes within its row of tiles, if a tile holds `depth` of them.
std::int64_t place_of(const ProjectionShape& shape, std::int64_t rows, std::int64_t depth, std::int64_t part,
                      std::int64_t output, std::int64_t index) {
  return ((index / depth * shape.parts() + part) * rows + output % rows) * depth + index % depth;
}

// One weight row, to its places among the tiles that start at `row_tile`, and among their scales.
void pack_row(const Weights& weights, std::int64_t output, const ProjectionShape& shape, const WeightLayout& layout,
              std::int64_t part, std::byte* row_tile, std::uint16_t* block_scales) {
  std::array<std::uint32_t, kWidthMultiple> words;
  std::array<std::uint8_t, kWidthMultiple> codes;
  std::array<std::uint16_t, kWidthMultiple / kQuantBlockSize> scales;
  const std::int64_t piece = std::min(layout.depth, kWidthMultiple);
  for (std::int64_t first = 0; first < shape.inputs; first += kWidthMultiple) {
    if (has_block_scales(shape.precision)) {
      weights.copy_padded(output, first, kWidthMultiple, codes.data(), scales.data());
      pack_in_pairs(shape.precision, codes, words.data());
      for (std::int64_t i = 0; i < std::ssize(scales); ++i) {
        block_scales[place_of(shape, layout.rows, layout.depth / kQuantBlockSize, part, output,
                              first / kQuantBlockSize + i)] = scales[i];
      }
    } else {
      weights.copy_padded(output, first, kWidthMultiple, words.data());
    }
    for (std::int64_t i = 0; i < kWidthMultiple; i += piece) {
      std::memcpy(row_tile + shape.weight_bytes(place_of(shape, layout.rows, layout.depth, part, output, first + i)),
                  reinterpret_cast<const std::byte*>(words.data()) + shape.weight_bytes(i), shape.weight_bytes(piece));
    }
  }
}

WeightLayout layout_for(const Program& program) {
  const Constants& constants = program.constants;
  if (!uses_matrices(program)) return {1, constants.inputs, false};
  if (has_block_scales(constants.weights)) return {constants.matrix.rows, kQuantBlockSize, false};
  return {constants.matrix.rows, constants.matrix.depth, constants.driver_order != 0};
}

}  // namespace

Packer packer_for(Gpu& gpu, const ProjectionShape& shape, const Program& program) {
  const WeightLayout layout = layout_for(program);
  const auto pack = [&gpu, shape, layout, program](const Panel& panel, Memory& memory) {
    const ProjectionShape own = shape.panel(panel.outputs);
    const auto pack_tile = [&](std::int64_t tile, std::byte* packed, std::uint16_t* block_scales) {
      for (std::int64_t output = tile * layout.rows; output < (tile + 1) * layout.rows; ++output) {
        for (std::int64_t part = 0; part < shape.parts(); ++part)
          pack_row(*panel.layers[part].weights, panel.first_output + output, shape, layout, part, packed, block_scales);
      }
    };
    const std::int64_t bytes = pack_panel(own, kBiasFormat, panel.outputs / layout.rows, pack_tile, panel, memory);
    if (const std::optional<Program> reordering = reordering_for(program)) {
      const std::int64_t tiles = own.matrix_bytes() / shape.bytes(layout.rows * layout.depth);
      gpu.submit([&] { gpu.dispatch(*reordering, {.y = device_address(memory.data())}, tiles); });
    }
    return bytes;
  };
  return {fmt::format("{}x{} {}", layout.rows, layout.depth, layout.driver_order), pack};
}

}  // namespace ffnbench::vulkan
