#pragma once

#include <cstdint>
#include <memory>

#include "backend/backend.h"

namespace ffnbench::cpu {

// The knobs and the memory of an offer.
Offer offer_block(const Case& spec);

std::unique_ptr<Block> make_block(const Case& spec, const Operands& operands, std::int64_t weight_copies);

}  // namespace ffnbench::cpu
