#pragma once

#include <cstdint>

#include "cpu/device/topology.h"

// oneDNN's OpenMP pool, which is also ours. Thread i always runs on processor i of the topology.
namespace ffnbench::cpu {

inline constexpr std::int64_t kCacheLine = 64;

const Topology& pool_topology();

// Sets the size of every parallel region from here on.
void use_threads(int threads);

}  // namespace ffnbench::cpu
