#include "vulkan/weight_panel.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/integers.h"
#include "vulkan/candidates.h"

namespace ffnbench::vulkan {
namespace {

// One weight row, to its places among the tiles that start at `row_tile`.
void pack_row(const Weights& weights, std::int64_t output, const ProjectionShape& shape, const WeightLayout& layout,
              std::int64_t part, std::byte* row_tile) {
  alignas(float) std::array<std::byte, kWidthMultiple * sizeof(float)> run;
  const std::int64_t piece = std::min(layout.depth, kWidthMultiple);
  for (std::int64_t first = 0; first < shape.inputs; first += kWidthMultiple) {
    weights.copy_padded(output, first, kWidthMultiple, run.data());
    for (std::int64_t input = first; input < first + kWidthMultiple; input += piece) {
      const std::int64_t tile = input / layout.depth * shape.parts() + part;
      const std::int64_t place = (tile * layout.rows + output % layout.rows) * layout.depth + input % layout.depth;
      std::memcpy(row_tile + shape.bytes(place), run.data() + shape.bytes(input - first), shape.bytes(piece));
    }
  }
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

void WeightPanel::upload_matrix(const WeightLayout& layout) {
  constexpr std::int64_t kStagingBytes = 32 * kMiB;
  const std::int64_t row_tiles = outputs_ / layout.rows;
  const std::int64_t row_tile_bytes = matrix_bytes() / row_tiles;
  const std::int64_t at_once = std::clamp<std::int64_t>(kStagingBytes / row_tile_bytes, 1, row_tiles);
  const Buffer staging = gpu_->allocate(at_once * row_tile_bytes, Residence::host);
  for (std::int64_t first = 0; first < row_tiles; first += at_once) {
    const std::int64_t count = std::min(at_once, row_tiles - first);
#pragma omp parallel for schedule(static)
    for (std::int64_t row = 0; row < count * layout.rows; ++row) {
      for (std::int64_t part = 0; part < shape_.parts(); ++part) {
        pack_row(*layers_[part].weights, first_output_ + first * layout.rows + row, shape_, layout, part,
                 staging.mapped() + row / layout.rows * row_tile_bytes);
      }
    }
    gpu_->submit([&] { gpu_->copy(staging, 0, buffers_.front(), first * row_tile_bytes, count * row_tile_bytes); });
  }
}

void WeightPanel::upload_bias() {
  const Buffer staging = gpu_->allocate(copy_bytes() - matrix_bytes(), Residence::host);
  std::span values(reinterpret_cast<float*>(staging.mapped()), outputs_ * shape_.parts());
  std::ranges::fill(values, 0.0F);
  for (const Layer& layer : layers_) {
    layer.bias->read(first_output_, values.first(std::min(outputs_, layer.bias->size() - first_output_)));
    values = values.subspan(outputs_);
  }
  gpu_->submit([&] { gpu_->copy(staging, 0, buffers_.front(), matrix_bytes(), staging.size()); });
}

void WeightPanel::pack_for(const Program& program) {
  const Constants& constants = program.constants;
  const WeightLayout layout =
      uses_matrices(program) ? WeightLayout{constants.matrix.rows, constants.matrix.depth, constants.driver_order != 0}
                             : WeightLayout{1, shape_.inputs, false};
  if (layout_ == layout) return;
  upload_matrix(layout);
  if (shape_.bias) upload_bias();
  if (layout.driver_order) {
    const Constants reorder{.threads = constants.lanes,
                            .lanes = constants.lanes,
                            .format = shape_.format,
                            .matrix = constants.matrix,
                            .driver_order = 1};
    const std::int64_t tiles = matrix_bytes() / shape_.bytes(layout.rows * layout.depth);
    gpu_->submit([&] { gpu_->dispatch({Shader::matrix_reorder, reorder}, {.y = weights(0)}, tiles); });
  }
  gpu_->submit([&] {
    gpu_->replicate(buffers_.front(), copy_bytes());
    for (const Buffer& buffer : std::span(buffers_).subspan(1))
      gpu_->copy(buffers_.front(), 0, buffer, 0, buffer.size());
  });
  layout_ = layout;
}

}  // namespace ffnbench::vulkan
