#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/topology.h"
#include "ffn/matrix.h"

// oneDNN's OpenMP pool, which is also ours. Thread i always runs on processor i of the topology.
namespace ffnbench::cpu {

inline constexpr std::int64_t kCacheLine = 64;

const Topology& pool_topology();

// Sets the size of every parallel region from here on.
void use_threads(int threads);

// Each thread takes an equal, contiguous share, as it does of a weight matrix in a product. So the pages that it
// touches first, and that land on its NUMA node, are about those that it will read.
void parallel_copy(std::byte* to, const std::byte* from, std::int64_t bytes);
Matrix parallel_copy(const Matrix& matrix);

inline constexpr std::byte kPoison{0xFF};  // all ones is a NaN in every format
void parallel_fill(std::byte* to, std::byte value, std::int64_t bytes);

}  // namespace ffnbench::cpu
