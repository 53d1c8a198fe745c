#pragma once

#include <string>
#include <vector>

#include "cpu/kernels/onednn/operations.h"

// The forward pass on oneDNN: a primitive for each operation.
namespace ffnbench::cpu {

struct LibraryOptions {
  bool fused = true;  // the activation and the gating are post-ops
  Packing up = Packing::preferred;
  Packing down = Packing::preferred;
};

// Empty if oneDNN cannot multiply the precision here. Beside our own kernels, only the likeliest are worth packing for.
std::vector<LibraryOptions> library_options(const Case& spec, bool beside_ours);

std::string describe(const LibraryOptions& options);
Constraints constraints_for(const Case& spec, const LibraryOptions& options);
Executable compile_forward(const Case& spec, const PassPlan& plan, const LibraryOptions& options);

}  // namespace ffnbench::cpu
