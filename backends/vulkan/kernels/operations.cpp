#include "vulkan/kernels/operations.h"

#include <algorithm>

#include "support/integers.h"
#include "vulkan/device/device_memory.h"
#include "vulkan/kernels/candidates.h"
#include "vulkan/kernels/helper_programs.h"
#include "vulkan/packing/weight_layout.h"

namespace ffnbench::vulkan {
namespace {

enum Slot : std::uint8_t { kUnpacked, kPartialSums };

// Room for one panel in f16: panels are unpacked and multiplied in turn.
std::int64_t unpacked_bytes(const Tensor& weights) {
  const ProjectionShape shape = shape_of(weights, false);
  return has_block_scales(weights.format) ? shape.bytes(weights.piece_rows * shape.parts() * shape.inputs) : 0;
}

void dispatch_elementwise(Gpu& gpu, const Program& program, std::int64_t tokens, std::int64_t width,
                          const std::byte* in, const std::byte* out) {
  constexpr std::int64_t kBytesPerThread = 16;
  const Arguments arguments{.x = device_address(in),
                            .y = device_address(out),
                            .tokens = static_cast<std::uint32_t>(tokens),
                            .stride = static_cast<std::uint32_t>(width)};
  const Constants& constants = program.constants;
  gpu.dispatch(program, arguments,
               ceil_div(tokens * width * bytes_of(constants.format), kBytesPerThread * constants.threads));
}

void dispatch_product(Gpu& gpu, const Bindings& at, const Matmul& op, const ProjectionShape& shape,
                      std::int64_t panel_outputs, const Program& program) {
  const Constants& constants = program.constants;
  const std::optional<Program> unpacking = unpacking_for(program);
  const std::optional<Program> adding = adding_splits_of(program);
  const std::uint64_t unpacked = device_address(at.workspace(kUnpacked));
  const std::int64_t tokens =
      round_up(shape.tokens, program.shader == Shader::matrix_tiled ? constants.tile_tokens : 1);
  for (std::int64_t first = 0; first < shape.outputs; first += panel_outputs) {
    const std::int64_t outputs = std::min(panel_outputs, shape.outputs - first);
    const std::uint64_t weights = device_address(at.address(op.right, first / panel_outputs));
    const std::uint64_t scales = weights + shape.panel(outputs).matrix_bytes();
    if (unpacking) {
      const std::int64_t tiles_per_group =
          std::int64_t{unpacking->constants.threads} / constants.lanes * unpacking->constants.step;
      const std::int64_t tiles =
          outputs * shape.parts() / constants.matrix.rows * (shape.inputs / constants.matrix.depth);
      gpu.dispatch(*unpacking, {.weights = weights, .scales = scales, .y = unpacked}, tiles / tiles_per_group);
    }
    const Arguments arguments{.weights = unpacking ? unpacked : weights,
                              .scales = scales,
                              .bias = shape.bias ? scales + shape.panel(outputs).scale_bytes() : 0,
                              .x = device_address(at[op.left]),
                              .token_scales = device_address(at[op.token_scales]),
                              .y = adding ? device_address(at.workspace(kPartialSums)) + first * sizeof(float)
                                          : device_address(at[op.out]) + shape.bytes(first),
                              .tokens = static_cast<std::uint32_t>(tokens),
                              .outputs = static_cast<std::uint32_t>(outputs),
                              .stride = static_cast<std::uint32_t>(shape.outputs)};
    const std::int64_t tiles =
        ceil_div(tokens, constants.tile_tokens) * (outputs * shape.parts() / constants.tile_rows);
    gpu.dispatch(product_of(program), arguments, tiles * constants.splits);
  }
  if (adding) dispatch_elementwise(gpu, *adding, tokens, shape.outputs, at.workspace(kPartialSums), at[op.out]);
}

}  // namespace

Executable lower(Gpu& gpu, const PassPlan& plan, bool has_bias, const Program& up, const Program& down) {
  Executable executable;
  for (const Op& any : plan.ops) {
    if (const auto* product = std::get_if<Matmul>(&any)) {
      const Program& program = product->name == "down" ? down : up;
      const Tensor& weights = plan.tensor_of(product->right);
      const ProjectionShape shape = shape_of(plan, *product, has_bias);
      executable.packers[product->right.tensor] = packer_for(gpu, shape, program);
      executable.need_workspace(kUnpacked, unpacks_first(program) ? unpacked_bytes(weights) : 0);
      executable.need_workspace(kPartialSums, partial_bytes(program, shape));
      executable.steps.emplace_back([&gpu, op = *product, shape, rows = weights.piece_rows, program](
                                        const Bindings& at) { dispatch_product(gpu, at, op, shape, rows, program); });
      continue;
    }
    const Program program = helper_for(any, gpu.capabilities());
    if (const auto* quantise = std::get_if<Quantise>(&any)) {
      executable.steps.emplace_back([&gpu, op = *quantise, program](const Bindings& at) {
        const Arguments arguments{.x = device_address(at[op.in]),
                                  .token_scales = device_address(at[op.scales]),
                                  .y = device_address(at[op.codes]),
                                  .outputs = static_cast<std::uint32_t>(op.in.columns)};
        gpu.dispatch(program, arguments, op.in.rows);
      });
    } else {
      executable.steps.emplace_back([&gpu, op = std::get<Elementwise>(any), program](const Bindings& at) {
        dispatch_elementwise(gpu, program, op.in.rows, op.in.columns, at[op.in], at[op.out]);
      });
    }
  }
  return executable;
}

std::int64_t most_workspace_for(const PassPlan& plan) {
  std::int64_t most = 0;
  for (const Matmul& op : plan.matmuls()) most = std::max(most, unpacked_bytes(plan.tensor_of(op.right)));
  return most + kMaxPartialBytes;
}

}  // namespace ffnbench::vulkan
