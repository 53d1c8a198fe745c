#include "vulkan/helper_programs.h"

#include <algorithm>

#include "vulkan/candidates.h"

namespace ffnbench::vulkan {

Program Elementwise::program(std::uint32_t lanes) const {
  return {Shader::elementwise,
          {.threads = 128,
           .lanes = lanes,
           .format = format,
           .activation = activation,
           .parts = multiplies ? 2U : 1U,
           .splits = splits}};
}

Program quantising(std::int64_t width, const Capabilities& capabilities) {
  return {Shader::quantise,
          {.threads = std::min(256U, capabilities.max_threads),
           .lanes = capabilities.lanes,
           .format = NumberFormat::f16,
           .inputs = static_cast<std::uint32_t>(width)}};
}

Program counting_lane_elements(WeightFormat format, const MatrixShape& shape, std::uint32_t lanes) {
  return {Shader::matrix_reorder, {.threads = lanes, .lanes = lanes, .matrix = shape, .weights = format}};
}

std::optional<Program> reordering_for(const Program& candidate) {
  const Constants& c = candidate.constants;
  if (c.driver_order == 0 || has_run_scales(c.weights)) return std::nullopt;  // unpacking gives those their order
  return Program{Shader::matrix_reorder,
                 {.threads = c.lanes, .lanes = c.lanes, .matrix = c.matrix, .driver_order = 1, .weights = c.weights}};
}

std::optional<Program> unpacking_for(const Program& candidate) {
  constexpr std::uint32_t kSubgroups = 4;
  constexpr std::uint32_t kTilesPerSubgroup =
      4;  // a panel has at least 16: 128 × 128 weights in tiles of up to 32 × 32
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
  if (unpacks_first(candidate)) candidate.constants.weights = WeightFormat::f16;
  return candidate;
}

std::optional<Program> adding_splits_of(const Program& candidate) {
  const Constants& c = candidate.constants;
  if (c.splits == 1) return std::nullopt;
  return Elementwise{c.format, c.activation, false, c.splits}.program(c.lanes);
}

std::vector<Program> programs_behind(const Program& candidate) {
  std::vector<Program> programs = {product_of(candidate)};
  for (const auto& helper : {reordering_for(candidate), unpacking_for(candidate), adding_splits_of(candidate)}) {
    if (helper) programs.push_back(*helper);
  }
  return programs;
}

}  // namespace ffnbench::vulkan
