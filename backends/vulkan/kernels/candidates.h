#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vulkan/kernels/shader.h"
#include "vulkan/kernels/shapes.h"

// Which programs could run a projection on a device. Nothing here touches one.
namespace ffnbench::vulkan {

// Never empty, and with the likeliest winner first. Their tiles are in plain order.
std::vector<Program> candidates_for(const ProjectionShape& shape, const Capabilities& capabilities);

bool uses_matrices(const Program& program);
bool unpacks_first(const Program& program);

// With its weights in the order that the driver keeps a matrix in, if that is asked for and the program can take it.
Program in_order(Program program, bool driver_order);
std::string describe(const Program& program);

// Of the f32 partial sums that a program which splits the inputs leaves for the element-wise shader.
std::int64_t partial_bytes(const Program& program, const ProjectionShape& shape);
inline constexpr std::int64_t kMaxPartialBytes = std::int64_t{32} << 20;

}  // namespace ffnbench::vulkan
