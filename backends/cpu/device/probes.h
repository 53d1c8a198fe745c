#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"

namespace ffnbench::cpu {

std::vector<ProbeOffer> memory_probes(int threads, std::int64_t cold_bytes);
std::vector<ProbeOffer> compute_probes(int threads, Precision precision);

}  // namespace ffnbench::cpu
