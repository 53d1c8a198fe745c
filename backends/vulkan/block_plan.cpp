#include "vulkan/block_plan.h"

#include "ffn/cost.h"
#include "support/integers.h"
#include "vulkan/candidates.h"
#include "vulkan/helper_programs.h"

namespace ffnbench::vulkan {

BlockPlan::BlockPlan(const Case& given, const Capabilities& capabilities)
    : spec(given),
      shape(block_shape(spec, capabilities)),
      up(candidates_for(shape.up, capabilities)),
      down(candidates_for(shape.down, capabilities)),
      has_driver_order(capabilities.has_driver_order(shape.up.weights)) {
  const Activation activation = spec.block.activation;
  if (spec.kernel == Kernel::unfused && activation != Activation::identity) {
    activating = helpers.emplace_back(Elementwise{shape.up.format, activation}.program(capabilities.lanes));
  }
  if (has_separate_gate()) {
    gating = helpers.emplace_back(Elementwise{shape.up.format, activation, true}.program(capabilities.lanes));
  }
  if (in_int8()) {
    helpers.push_back(quantising(shape.up.inputs, capabilities));
    helpers.push_back(quantising(shape.down.inputs, capabilities));
  }
}

std::int64_t BlockPlan::bytes_per_copy() const {
  return (has_separate_gate() ? 2 : 1) * shape.up.outputs * shape.up.bytes_per_output() +
         shape.down.outputs * shape.down.bytes_per_output();
}

double BlockPlan::padded_flops() const {
  Case padded = spec;
  padded.d = shape.up.inputs;
  padded.hidden = shape.up.outputs;
  padded.batch = round_up(spec.batch, shape.up.token_multiple);
  return static_cast<double>(flop_count(padded));
}

Program BlockPlan::in_order(Program candidate, std::size_t order) const {
  candidate.constants.driver_order = can_take_driver_order(candidate) && has_driver_order && order == 0 ? 1 : 0;
  return candidate;
}

}  // namespace ffnbench::vulkan
