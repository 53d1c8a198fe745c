#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"
#include "worker/checked_block.h"

namespace ffnbench {

// Leaves the block on the fastest correct choice that turning one knob at a time finds. Wrong candidates are
// named in `warnings`. If no candidate works, throws what went wrong: WrongOutput before Unsupported.
void tune(CheckedBlock& block, const Offer& offer, double time_s, std::vector<std::string>& warnings);

}  // namespace ffnbench
