#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {

std::vector<Program> memory_probe_programs(const Capabilities& device);
std::vector<Program> compute_probe_programs(const Capabilities& device, Format format);

// One for each of those programs. They throw KernelFailure if the driver refuses any.
std::vector<ProbeOffer> memory_probes(Gpu& gpu, std::int64_t bytes);
std::vector<ProbeOffer> compute_probes(Gpu& gpu, Format format);

}  // namespace ffnbench::vulkan
