#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "backend/training_plan.h"

namespace ffnbench::cpu {

// Where a region starts in this pass; null for an absent one.
using Locate = std::function<std::byte*(const Region&)>;

// One way to run a plan's products. Making it allocates no buffer, and may throw Unsupported.
struct TrainingProducts {
  // A step that is missing runs as part of the one before it.
  std::map<const ProductStep*, std::function<void(const Locate&, std::byte* scratch)>> runs{};
  std::int64_t scratch_bytes = 0;
  std::string description{};
  std::string arithmetic{};
};

}  // namespace ffnbench::cpu
