#pragma once

#include <span>

#include "results/record.h"

namespace ffnbench {

// One record from those of a case's rounds, of which there is at least one. If any round is not `ok`, nor is the case.
Record combine_rounds(std::span<const Record> rounds);

}  // namespace ffnbench
