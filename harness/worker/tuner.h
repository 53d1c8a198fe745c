#pragma once

#include <vector>

#include "backend/backend.h"
#include "protocol/messages.h"
#include "worker/candidate_search.h"
#include "worker/checked_block.h"

namespace ffnbench {

// The fastest correct choice that the search finds. Throws as that does if there is none.
Choice tune(CheckedBlock& block, CandidateSearch& search, const Offer& offer, double time_s);

// A choice as it travels to the workers of later rounds, and back. Throws Unsupported if an option is not on offer.
std::vector<Pick> to_picks(const Choice& choice, const Offer& offer);
Choice to_choice(const std::vector<Pick>& picks, const Offer& offer);

}  // namespace ffnbench
