#pragma once

#include <cstdint>
#include <memory>

#include "backend/backend.h"

// A training pass: oneDNN's products or ours, on the weights as they lie, and our own element-wise steps.
namespace ffnbench::cpu {

Offer offer_training(const Case& spec);

std::unique_ptr<Block> make_training_block(const Case& spec, const Operands& operands, std::int64_t weight_copies);

}  // namespace ffnbench::cpu
