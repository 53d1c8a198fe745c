#pragma once

#include <cstdint>
#include <memory>

#include "backend/backend.h"
#include "vulkan/gpu.h"

namespace ffnbench::vulkan {

// The knobs and the memory of an offer.
Offer offer_block(const Case& spec, const Capabilities& capabilities);

std::unique_ptr<Block> make_block(Gpu& gpu, const Case& spec, const Operands& operands, std::int64_t weight_copies);

}  // namespace ffnbench::vulkan
