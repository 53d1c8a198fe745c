#pragma once

#include <functional>
#include <memory>

#include "backend/engine.h"
#include "cuda/device/context.h"

namespace ffnbench::cuda {

// A forward pass has a knob for each of its two projections, and training one for each product. `context` is called
// only when the card is needed, which for an offer it is not.
std::unique_ptr<Engine> make_engine(const Case& spec, const Card& card, std::function<const Context&()> context);

}  // namespace ffnbench::cuda
