#pragma once

#include <optional>

#include "backend/backend.h"
#include "results/messages.h"

namespace ffnbench {

// The best sustained rate of the device's probes and of a large library product, in bytes or FLOPs a second, for the
// precision and threads of `spec`. Empty if too little memory is free to measure it truly.
std::optional<MeasuredCeiling> measure_ceiling(Device& device, const Case& spec, Limit limit);

}  // namespace ffnbench
