#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "vulkan/gpu.h"

namespace ffnbench::vulkan {

std::vector<Probe> memory_probes(Gpu& gpu, std::int64_t bytes);
std::vector<Probe> compute_probes(Gpu& gpu, WeightFormat format);

}  // namespace ffnbench::vulkan
