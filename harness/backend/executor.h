#pragma once

#include <cstdint>
#include <memory>

#include "backend/engine.h"

// Runs any plan on any engine. It allocates the tensors, pads and uploads the operands, rotates inputs and copies of
// the weights, loops over the slices of a batch, poisons what a pass writes, and counts the bytes.
namespace ffnbench {

// The knobs and the memory. The device adds what it knows of itself.
Offer make_offer(const Engine& engine, const Case& spec);

std::unique_ptr<Block> make_block(std::unique_ptr<Engine> engine, const Case& spec, const Operands& operands,
                                  std::int64_t weight_copies);

}  // namespace ffnbench
