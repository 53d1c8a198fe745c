#pragma once

#include <map>
#include <string>

#include "backend/engine.h"
#include "cuda/device/context.h"
#include "cuda/kernels/candidates.h"

namespace ffnbench::cuda {

// Turns a plan's operations into launches. `chosen` has a candidate for each product, by its name. May throw
// Unsupported or KernelFailure.
Executable lower(const Context& context, const Case& spec, const PassPlan& plan,
                 const std::map<std::string, Candidate>& chosen);

std::int64_t most_workspace_for(const PassPlan& plan);  // with any candidates

}  // namespace ffnbench::cuda
