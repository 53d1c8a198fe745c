#pragma once

#include "backend/backend.h"
#include "results/messages.h"
#include "results/record.h"

namespace ffnbench {

// Sets the case up, tunes it, verifies it and times it. The record lacks only where it ran and its floor.
// What the device throws, other than Unsupported and std::bad_alloc, goes on to the caller.
Record measure_case(Device& device, const Case& spec, const MeasureOptions& options);

// The same for one of several rounds. The first leaves its choice in `picks`, and the others use that untuned.
Record measure_case(Device& device, const Case& spec, const MeasureOptions& options, Picks& picks);

}  // namespace ffnbench
