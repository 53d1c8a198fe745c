#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"
#include "results/messages.h"
#include "worker/checked_block.h"

namespace ffnbench {

// The fastest correct choice that turning one knob at a time finds. Wrong candidates are named in
// `warnings`. If no candidate works, throws what went wrong: WrongOutput before Unsupported.
Choice tune(CheckedBlock& block, const Offer& offer, double time_s, std::vector<std::string>& warnings);

// A choice as it travels to the workers of later rounds, and back. Throws Unsupported if an option is not on offer.
std::vector<Pick> to_picks(const Choice& choice, const Offer& offer);
Choice to_choice(const std::vector<Pick>& picks, const Offer& offer);

}  // namespace ffnbench
