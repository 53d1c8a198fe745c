#pragma once

#include <cstdint>
#include <memory>

#include "backend/backend.h"
#include "cuda/context.h"

namespace ffnbench::cuda {

// The knobs and the memory of an offer.
Offer offer_block(const Case& spec, const Card& card);

std::unique_ptr<Block> make_block(const Context& context, const Case& spec, const Operands& operands,
                                  std::int64_t weight_copies);

}  // namespace ffnbench::cuda
