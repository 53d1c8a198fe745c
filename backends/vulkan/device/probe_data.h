#pragma once

#include <cstdint>
#include <vector>

#include "operands/matrix.h"
#include "vulkan/kernels/shader.h"

// The host's side of the compute probes' shaders.
namespace ffnbench::vulkan {

struct ProbeData {
  Matrix operands;               // random, since real data draws more power than zeros
  std::vector<double> expected;  // what each workgroup writes: in f32, or for int8 as 32-bit integers
  double flops_per_group;
};

// For matrix_probe or vector_probe.
ProbeData probe_data(const Program& program, std::uint32_t rounds);

}  // namespace ffnbench::vulkan
