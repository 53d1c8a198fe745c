#include "vulkan/kernels/helper_programs.h"

#include <algorithm>

#include "vulkan/kernels/candidates.h"

namespace ffnbench::vulkan {
namespace {

Program elementwise(NumberFormat format, Activation activation, std::uint32_t lanes) {
  return {Shader::elementwise, {.threads = 128, .lanes = lanes, .format = format, .activation = activation}};
}

}  // namespace

Program helper_for(const Op& op, const Capabilities& capabilities) {
  if (const auto* quantise = std::get_if<Quantise>(&op)) {
    return {Shader::quantise,
            {.threads = std::min(256U, capabilities.max_threads),
             .lanes = capabilities.lanes,
             .format = number_format(quantise->in.format),
             .inputs = static_cast<std::uint32_t>(quantise->codes.columns)}};
  }
  const auto& step = std::get<Elementwise>(op);
  Program program = elementwise(number_format(step.in.format), step.gate, capabilities.lanes);
  program.constants.parts = step.value ? 2 : 1;
  return program;
}

std::vector<Program> helpers_of(const PassPlan& plan, const Capabilities& capabilities) {
  std::vector<Program> programs;
  for (const Op& op : plan.ops) {
    if (!std::holds_alternative<Matmul>(op)) programs.push_back(helper_for(op, capabilities));
  }
  return programs;
}

Program counting_lane_elements(Format format, const MatrixShape& shape, std::uint32_t lanes) {
  return {Shader::matrix_reorder, {.threads = lanes, .lanes = lanes, .matrix = shape, .weights = format}};
}

std::optional<Program> reordering_for(const Program& candidate) {
  const Constants& c = candidate.constants;
  if (c.driver_order == 0 || has_block_scales(c.weights)) return std::nullopt;  // unpacking gives those their order
  return Program{Shader::matrix_reorder,
                 {.threads = c.lanes, .lanes = c.lanes, .matrix = c.matrix, .driver_order = 1, .weights = c.weights}};
}

std::optional<Program> unpacking_for(const Program& candidate) {
  constexpr std::uint32_t kSubgroups = 4;
  // A panel has at least 16 tiles: 128 × 128 weights, in tiles of up to 32 × 32.
  constexpr std::uint32_t kTilesPerSubgroup = 4;
  if (!unpacks_first(candidate)) return std::nullopt;
  const Constants& c = candidate.constants;
  return Program{Shader::matrix_unpack,
                 {.threads = kSubgroups * c.lanes,
                  .lanes = c.lanes,
                  .parts = c.parts,
                  .inputs = c.inputs,
                  .step = kTilesPerSubgroup,
                  .matrix = c.matrix,
                  .driver_order = c.driver_order,
                  .weights = c.weights}};
}

Program product_of(Program candidate) {
  if (unpacks_first(candidate)) candidate.constants.weights = Format::f16;
  return candidate;
}

std::optional<Program> adding_splits_of(const Program& candidate) {
  const Constants& c = candidate.constants;
  if (c.splits == 1) return std::nullopt;
  Program program = elementwise(c.format, c.activation, c.lanes);
  program.constants.splits = c.splits;
  return program;
}

std::vector<Program> programs_behind(const Program& candidate) {
  std::vector<Program> programs = {product_of(candidate)};
  for (const auto& helper : {reordering_for(candidate), unpacking_for(candidate), adding_splits_of(candidate)}) {
    if (helper) programs.push_back(*helper);
  }
  return programs;
}

}  // namespace ffnbench::vulkan
