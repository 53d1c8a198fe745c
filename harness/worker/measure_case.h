#pragma once

#include "backend/backend.h"
#include "protocol/messages.h"
#include "results/record.h"

namespace ffnbench {

// Sets the case up, tunes it, verifies it and times it. The reply's record lacks only where it ran and its floor. A
// request that has picks is not tuned, unless they have failed. What a worker cannot carry on after is thrown.
Reply measure_case(Device& device, const Request& request);

inline Record measure_case(Device& device, const Case& spec, const MeasureOptions& options) {
  return measure_case(device, {.spec = spec, .options = options}).record.value_or(Record());
}

}  // namespace ffnbench
