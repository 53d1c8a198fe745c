#include "vulkan/projection.h"

#include <algorithm>

#include "support/integers.h"
#include "vulkan/candidates.h"

namespace ffnbench::vulkan {
namespace {

constexpr std::uint32_t kElementwiseThreads = 128;

}  // namespace

Projection::Projection(Gpu& gpu, const ProjectionShape& shape, const std::vector<Layer>& layers, std::int64_t copies)
    : gpu_(&gpu), shape_(shape) {
  const std::int64_t width = outputs_per_panel(shape, gpu.capabilities());
  for (std::int64_t first = 0; first < shape.outputs; first += width) {
    panels_.emplace_back(gpu, shape, layers, first, std::min(width, shape.outputs - first), copies);
  }
}

void Projection::choose(const Program& program) {
  gpu_->pipelines().get(program);
  for (WeightPanel& panel : panels_) panel.pack_for(program);
  partial_sums_ = {};  // first, so that the two never exist together
  partial_sums_ = gpu_->allocate(partial_bytes(program, shape_));
  program_ = program;
}

void Projection::record(std::int64_t pass, std::int64_t tokens, const Buffer& in, const Buffer& out) const {
  const Constants& constants = program_.constants;
  const bool splits = constants.splits > 1;
  if (program_.shader == Shader::matrix_tiled) tokens = round_up(tokens, constants.tile_tokens);
  for (const WeightPanel& panel : panels_) {
    const std::int64_t first = panel.first_output();
    const Arguments arguments{
        .weights = panel.weights(pass),
        .bias = panel.bias(pass),
        .x = in.address(),
        .y = splits ? partial_sums_.address(first * bytes_of(NumberFormat::f32)) : out.address(shape_.bytes(first)),
        .tokens = static_cast<std::uint32_t>(tokens),
        .outputs = static_cast<std::uint32_t>(panel.outputs()),
        .stride = static_cast<std::uint32_t>(shape_.outputs)};
    const std::int64_t tiles =
        ceil_div(tokens, constants.tile_tokens) * (panel.outputs() * shape_.parts() / constants.tile_rows);
    gpu_->dispatch(program_, arguments, tiles * constants.splits);
  }
  if (splits) adding_splits_of(program_).record(*gpu_, tokens, shape_.outputs, partial_sums_, out);
}

Elementwise adding_splits_of(const Program& program) {
  return {program.constants.format, program.constants.activation, false, program.constants.splits};
}

Program Elementwise::program(const Capabilities& capabilities) const {
  return {Shader::elementwise,
          {.threads = kElementwiseThreads,
           .lanes = capabilities.lanes,
           .format = format,
           .activation = activation,
           .parts = multiplies ? 2U : 1U,
           .splits = splits}};
}

void Elementwise::record(Gpu& gpu, std::int64_t tokens, std::int64_t width, const Buffer& in, const Buffer& out) const {
  constexpr std::int64_t kBytesPerThread = 16;
  const Arguments arguments{.x = in.address(),
                            .y = out.address(),
                            .tokens = static_cast<std::uint32_t>(tokens),
                            .stride = static_cast<std::uint32_t>(width)};
  gpu.dispatch(program(gpu.capabilities()), arguments,
               ceil_div(tokens * width * bytes_of(format), kBytesPerThread * kElementwiseThreads));
}

}  // namespace ffnbench::vulkan
