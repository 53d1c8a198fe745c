#pragma once

#include <optional>

#include "backend/backend.h"
#include "protocol/messages.h"

namespace ffnbench {

// The best sustained rate of the device's probes and of a large library product, in bytes or FLOPs a second, for the
// precision and threads of `spec`. Work counts only if its result is right. Empty if too little memory is free to
// measure it truly.
std::optional<MeasuredCeiling> measure_ceiling(Device& device, const Case& spec, Limit limit,
                                               const Setbacks& setbacks = {});

// Runs each of those probes briefly, and verifies it.
Checked check_probes(Device& device, const Case& spec, Limit limit, const Setbacks& setbacks = {});

// The time that the device takes just now for 10⁹ bytes or f32 FLOPs, on the threads of `spec`. It uses none of the
// code or libraries that cases do, so it moves only with the machine. Empty if it cannot be had.
std::optional<double> time_probe_us(Device& device, Case spec, Limit limit);

}  // namespace ffnbench
