#pragma once

#include <string>
#include <vector>

#include "backend/engine.h"
#include "cpu/kernels/highway/kernels.h"

// The forward pass on our own kernels: one step, whose single parallel region covers all of a plan's operations.
namespace ffnbench::cpu {

struct HighwayOptions {
  std::string_view target;
  bool fused = true;
  std::int64_t chunk_bytes = 0;  // of a micro-panel: what all tokens multiply while the next chunk is prefetched
};

// Empty if we have no kernels for this processor.
std::vector<HighwayOptions> highway_options(const Case& spec);

std::string describe(const HighwayOptions& options);
Constraints constraints_for(const Case& spec, const HighwayOptions& options);
Executable compile_forward(const Case& spec, const PassPlan& plan, const HighwayOptions& options);

}  // namespace ffnbench::cpu
