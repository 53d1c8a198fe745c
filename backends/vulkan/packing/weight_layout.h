#pragma once

#include "backend/engine.h"
#include "vulkan/device/gpu.h"
#include "vulkan/kernels/shapes.h"

namespace ffnbench::vulkan {

// A panel lies as [weights | scales | gate bias | up bias], with biases in f32. The weights are the tiles that
// `program` multiplies, ordered [row tile][tile along the inputs][gate, up]. For the vector shaders a tile is one row.
Packer packer_for(Gpu& gpu, const ProjectionShape& shape, const Program& program);

}  // namespace ffnbench::vulkan
