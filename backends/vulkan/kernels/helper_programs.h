#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/pass_plan.h"
#include "vulkan/kernels/shader.h"

// The programs that run before, between and after a block's products. Nothing here touches a device.
namespace ffnbench::vulkan {

// For an operation that is no product. These run whichever candidates are chosen.
Program helper_for(const Op& op, const Capabilities& capabilities);
std::vector<Program> helpers_of(const PassPlan& plan, const Capabilities& capabilities);

Program counting_lane_elements(Format format, const MatrixShape& shape, std::uint32_t lanes);

// The parts of a candidate, in the order in which they run.
std::optional<Program> reordering_for(const Program& candidate);  // its weights into driver order, once
std::optional<Program> unpacking_for(const Program& candidate);
Program product_of(Program candidate);
std::optional<Program> adding_splits_of(const Program& candidate);

std::vector<Program> programs_behind(const Program& candidate);  // all of those

}  // namespace ffnbench::vulkan
