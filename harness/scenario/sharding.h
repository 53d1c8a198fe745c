#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "spec/case.h"
#include "support/shard.h"

namespace ffnbench {

// Roughly what one round of a case takes on a small CPU; only the proportions matter. It is an integer, so that every
// machine arrives at the same split.
std::int64_t effort_us(const Case& spec, double time_s);

// The cases that fall to one part. No part has more effort than another by more than that of a single case.
std::set<Case> share_of(const Shard& shard, const std::vector<Case>& cases, double time_s);

}  // namespace ffnbench
