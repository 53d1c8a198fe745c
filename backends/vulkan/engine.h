#pragma once

#include <memory>

#include "backend/engine.h"
#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {

// Its knobs are the order of the weights within a tile, and a program for each of the two projections.
std::unique_ptr<Engine> make_engine(Gpu& gpu, const Case& spec);

}  // namespace ffnbench::vulkan
