#include "vulkan/projection.h"

#include <algorithm>

#include "support/integers.h"
#include "vulkan/candidates.h"
#include "vulkan/helper_programs.h"

namespace ffnbench::vulkan {

Projection::Projection(Gpu& gpu, const ProjectionShape& shape, const std::vector<Layer>& layers, std::int64_t copies)
    : gpu_(&gpu), shape_(shape) {
  const std::int64_t width = outputs_per_panel(shape, gpu.capabilities());
  for (std::int64_t first = 0; first < shape.outputs; first += width) {
    panels_.emplace_back(gpu, shape, layers, first, std::min(width, shape.outputs - first), copies);
  }
}

void Projection::choose(const Program& program) {
  for (WeightPanel& panel : panels_) panel.pack_for(program);
  partial_sums_ = unpacked_ = {};  // first, so that old and new never exist together
  const std::int64_t panel_weights = panels_.front().outputs() * shape_.parts() * shape_.inputs;
  unpacked_ = gpu_->allocate(unpacks_first(program) ? shape_.bytes(panel_weights) : 0);
  partial_sums_ = gpu_->allocate(partial_bytes(program, shape_));
  program_ = program;
}

void Projection::record(std::int64_t pass, std::int64_t tokens, const Tokens& in, const Buffer& out) const {
  const Constants& constants = program_.constants;
  const std::optional<Program> unpacking = unpacking_for(program_);
  const std::optional<Program> adding = adding_splits_of(program_);
  if (program_.shader == Shader::matrix_tiled) tokens = round_up(tokens, constants.tile_tokens);
  for (const WeightPanel& panel : panels_) {
    const std::int64_t first = panel.first_output();
    if (unpacking) {
      const std::int64_t tiles_per_group =
          std::int64_t{unpacking->constants.threads} / constants.lanes * unpacking->constants.step;
      const std::int64_t tiles =
          panel.outputs() * shape_.parts() / constants.matrix.rows * (shape_.inputs / constants.matrix.depth);
      gpu_->dispatch(*unpacking,
                     {.weights = panel.weights(pass), .scales = panel.scales(pass), .y = unpacked_.address()},
                     tiles / tiles_per_group);
    }
    const Arguments arguments{
        .weights = unpacking ? unpacked_.address() : panel.weights(pass),
        .scales = panel.scales(pass),
        .bias = panel.bias(pass),
        .x = in.values,
        .token_scales = in.scales,
        .y = adding ? partial_sums_.address(first * bytes_of(NumberFormat::f32)) : out.address(shape_.bytes(first)),
        .tokens = static_cast<std::uint32_t>(tokens),
        .outputs = static_cast<std::uint32_t>(panel.outputs()),
        .stride = static_cast<std::uint32_t>(shape_.outputs)};
    const std::int64_t tiles =
        ceil_div(tokens, constants.tile_tokens) * (panel.outputs() * shape_.parts() / constants.tile_rows);
    gpu_->dispatch(product_of(program_), arguments, tiles * constants.splits);
  }
  if (adding) record_elementwise(*gpu_, *adding, tokens, shape_.outputs, partial_sums_, out);
}

}  // namespace ffnbench::vulkan
