#include "vulkan/projection.h"

#include <algorithm>

#include "support/integers.h"
#include "vulkan/candidates.h"

namespace ffnbench::vulkan {
namespace {

constexpr std::uint32_t kUnpackingSubgroups = 4;
constexpr std::uint32_t kTilesPerSubgroup = 4;  // a panel has at least 16: 128 × 128 weights in tiles of up to 32 × 32

Program product_of(Program program) {
  if (unpacks_first(program)) program.constants.weights = WeightFormat::f16;
  return program;
}

Program unpacking_for(const Program& program) {
  const Constants& c = program.constants;
  return {Shader::matrix_unpack,
          {.threads = kUnpackingSubgroups * c.lanes,
           .lanes = c.lanes,
           .parts = c.parts,
           .inputs = c.inputs,
           .step = kTilesPerSubgroup,
           .matrix = c.matrix,
           .driver_order = c.driver_order,
           .weights = c.weights}};
}

// What finishes a program that splits the inputs.
Elementwise adding_splits_of(const Program& program) {
  return {program.constants.format, program.constants.activation, false, program.constants.splits};
}

}  // namespace

Projection::Projection(Gpu& gpu, const ProjectionShape& shape, const std::vector<Layer>& layers, std::int64_t copies)
    : gpu_(&gpu), shape_(shape) {
  const std::int64_t width = outputs_per_panel(shape, gpu.capabilities());
  for (std::int64_t first = 0; first < shape.outputs; first += width) {
    panels_.emplace_back(gpu, shape, layers, first, std::min(width, shape.outputs - first), copies);
  }
}

void Projection::choose(const Program& program) {
  for (const Program& each : programs_behind(program, gpu_->capabilities())) gpu_->pipelines().get(each);
  for (WeightPanel& panel : panels_) panel.pack_for(program);
  partial_sums_ = unpacked_ = {};  // first, so that old and new never exist together
  const std::int64_t panel_weights = panels_.front().outputs() * shape_.parts() * shape_.inputs;
  unpacked_ = gpu_->allocate(unpacks_first(program) ? shape_.bytes(panel_weights) : 0);
  partial_sums_ = gpu_->allocate(partial_bytes(program, shape_));
  program_ = program;
}

void Projection::record(std::int64_t pass, std::int64_t tokens, const Tokens& in, const Buffer& out) const {
  const Constants& constants = program_.constants;
  const bool splits = constants.splits > 1;
  if (program_.shader == Shader::matrix_tiled) tokens = round_up(tokens, constants.tile_tokens);
  for (const WeightPanel& panel : panels_) {
    const std::int64_t first = panel.first_output();
    const bool unpacks = unpacks_first(program_);
    if (unpacks) {
      const std::int64_t tiles =
          panel.outputs() * shape_.parts() / constants.matrix.rows * (shape_.inputs / constants.matrix.depth);
      gpu_->dispatch(unpacking_for(program_),
                     {.weights = panel.weights(pass), .scales = panel.scales(pass), .y = unpacked_.address()},
                     tiles / kUnpackingSubgroups / kTilesPerSubgroup);
    }
    const Arguments arguments{
        .weights = unpacks ? unpacked_.address() : panel.weights(pass),
        .scales = panel.scales(pass),
        .bias = panel.bias(pass),
        .x = in.values,
        .token_scales = in.scales,
        .y = splits ? partial_sums_.address(first * bytes_of(NumberFormat::f32)) : out.address(shape_.bytes(first)),
        .tokens = static_cast<std::uint32_t>(tokens),
        .outputs = static_cast<std::uint32_t>(panel.outputs()),
        .stride = static_cast<std::uint32_t>(shape_.outputs)};
    const std::int64_t tiles =
        ceil_div(tokens, constants.tile_tokens) * (panel.outputs() * shape_.parts() / constants.tile_rows);
    gpu_->dispatch(product_of(program_), arguments, tiles * constants.splits);
  }
  if (splits) adding_splits_of(program_).record(*gpu_, tokens, shape_.outputs, partial_sums_, out);
}

std::vector<Program> programs_behind(const Program& program, const Capabilities& capabilities) {
  std::vector<Program> programs = {product_of(program)};
  if (unpacks_first(program)) programs.push_back(unpacking_for(program));
  if (program.constants.splits > 1) programs.push_back(adding_splits_of(program).program(capabilities));
  return programs;
}

}  // namespace ffnbench::vulkan
