#pragma once

#include "backend/engine.h"
#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {

// Turns a plan's operations into dispatches of programs that are compiled already. A separate gate runs as `up` does.
Executable lower(Gpu& gpu, const PassPlan& plan, bool has_bias, const Program& up, const Program& down);

std::int64_t most_workspace_for(const PassPlan& plan);  // with any candidates

}  // namespace ffnbench::vulkan
