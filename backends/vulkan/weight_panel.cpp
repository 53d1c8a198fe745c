#include "vulkan/weight_panel.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ffn/quantise.h"
#include "vulkan/candidates.h"
#include "vulkan/helper_programs.h"

namespace ffnbench::vulkan {
namespace {

// Where, among a row tile's weights or their runs' scales, number `index` of one row goes, if a tile holds `depth`.
std::int64_t place_of(const ProjectionShape& shape, std::int64_t rows, std::int64_t depth, std::int64_t part,
                      std::int64_t output, std::int64_t index) {
  return ((index / depth * shape.parts() + part) * rows + output % rows) * depth + index % depth;
}

// One weight row, to its places among the tiles that start at `row_tile`, and among their scales.
void pack_row(const Weights& weights, std::int64_t output, const ProjectionShape& shape, const WeightLayout& layout,
              std::int64_t part, std::byte* row_tile, std::uint16_t* run_scales) {
  std::array<std::uint32_t, kWidthMultiple> words;
  std::array<std::uint8_t, kWidthMultiple> codes;
  std::array<std::uint16_t, kWidthMultiple / kRunLength> scales;
  const std::int64_t piece = std::min(layout.depth, kWidthMultiple);
  for (std::int64_t first = 0; first < shape.inputs; first += kWidthMultiple) {
    if (has_run_scales(shape.weights)) {
      weights.copy_padded(output, first, kWidthMultiple, codes.data(), scales.data());
      pack_in_pairs(shape.weights, codes, words.data());
      for (std::int64_t i = 0; i < std::ssize(scales); ++i) {
        run_scales[place_of(shape, layout.rows, layout.depth / kRunLength, part, output, first / kRunLength + i)] =
            scales[i];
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
  if (has_run_scales(constants.weights)) return {constants.matrix.rows, kRunLength, false};
  return {constants.matrix.rows, constants.matrix.depth, constants.driver_order != 0};
}

}  // namespace

WeightPanel::WeightPanel(Gpu& gpu, const ProjectionShape& shape, std::vector<Layer> layers, std::int64_t first_output,
                         std::int64_t outputs, std::int64_t copies)
    : gpu_(&gpu),
      shape_(shape),
      layers_(std::move(layers)),
      first_output_(first_output),
      outputs_(outputs),
      copies_(copies),
      copies_per_buffer_(gpu.capabilities().max_buffer_bytes / copy_bytes()) {
  for (std::int64_t first = 0; first < copies; first += copies_per_buffer_) {
    buffers_.push_back(gpu.allocate(std::min(copies_per_buffer_, copies - first) * copy_bytes()));
  }
}

std::uint64_t WeightPanel::weights(std::int64_t pass) const {
  const std::int64_t copy = pass % copies_;
  return buffers_[copy / copies_per_buffer_].address(copy % copies_per_buffer_ * copy_bytes());
}

void WeightPanel::upload_matrix(const WeightLayout& layout, std::byte* run_scales) {
  const std::int64_t row_tiles = outputs_ / layout.rows;
  const std::int64_t row_tile_bytes = matrix_bytes() / row_tiles;
  const std::int64_t row_tile_runs = has_run_scales(shape_.weights) ? scale_bytes() / 2 / row_tiles : 0;
  const auto pack = [&](std::byte* staged, std::int64_t first, std::int64_t count) {
#pragma omp parallel for schedule(static)
    for (std::int64_t row = 0; row < count * layout.rows; ++row) {
      const std::int64_t tile = row / layout.rows;
      for (std::int64_t part = 0; part < shape_.parts(); ++part) {
        pack_row(*layers_[part].weights, first_output_ + first * layout.rows + row, shape_, layout, part,
                 staged + tile * row_tile_bytes,
                 reinterpret_cast<std::uint16_t*>(run_scales) + (first + tile) * row_tile_runs);
      }
    }
  };
  gpu_->upload(buffers_.front(), row_tiles, row_tile_bytes, pack);
}

void WeightPanel::upload(const WeightLayout& layout) {
  if (copy_bytes() == matrix_bytes()) return upload_matrix(layout, nullptr);
  const Buffer rest = gpu_->allocate(copy_bytes() - matrix_bytes(), Residence::host);
  std::memset(rest.mapped(), 0, rest.size());
  upload_matrix(layout, rest.mapped());
  auto* row_scales = reinterpret_cast<float*>(rest.mapped());
  auto* biases = reinterpret_cast<float*>(rest.mapped() + scale_bytes());
  for (std::int64_t part = 0; part < shape_.parts(); ++part) {
    const Layer& layer = layers_[part];
    const std::int64_t real = std::min(outputs_, layer.weights->rows() - first_output_);
    for (std::int64_t i = 0; has_row_scales(shape_.weights) && i < real; ++i) {
      row_scales[part * outputs_ + i] = layer.weights->row_scale(first_output_ + i);
    }
    if (shape_.bias) layer.bias->read(first_output_, std::span(biases + part * outputs_, real));
  }
  gpu_->submit([&] { gpu_->copy(rest, 0, buffers_.front(), matrix_bytes(), rest.size()); });
}

void WeightPanel::pack_for(const Program& program) {
  const WeightLayout layout = layout_for(program);
  if (layout_ == layout) return;
  layout_.reset();  // in case what follows throws
  upload(layout);
  if (const std::optional<Program> reordering = reordering_for(program)) {
    const std::int64_t tiles = matrix_bytes() / shape_.bytes(layout.rows * layout.depth);
    gpu_->submit([&] { gpu_->dispatch(*reordering, {.y = weights(0)}, tiles); });
  }
  gpu_->submit([&] {
    gpu_->replicate(buffers_.front(), copy_bytes());
    for (const Buffer& buffer : std::span(buffers_).subspan(1))
      gpu_->copy(buffers_.front(), 0, buffer, 0, buffer.size());
  });
  layout_ = layout;
}

}  // namespace ffnbench::vulkan
