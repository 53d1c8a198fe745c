#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "cuda/device/context.h"

namespace ffnbench::cuda {

std::vector<ProbeOffer> memory_probes(const Context& context, std::int64_t bytes);
std::vector<ProbeOffer> compute_probes(const Context& context, Precision precision);

}  // namespace ffnbench::cuda
