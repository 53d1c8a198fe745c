#pragma once

#include <optional>

#include "backend/backend.h"
#include "results/messages.h"

namespace ffnbench {

// The best sustained rate of the device's probes and of a large library product, in bytes or FLOPs a second, for the
// precision and threads of `spec`. Empty if too little memory is free to measure it truly.
std::optional<MeasuredCeiling> measure_ceiling(Device& device, const Case& spec, Limit limit);

// The time that the device takes just now for 10⁹ bytes or f32 FLOPs, on the threads of `spec`. It uses none of the
// code or libraries that cases do, so it moves only with the machine. Empty if too little memory is free.
std::optional<double> time_probe_us(Device& device, Case spec, Limit limit);

}  // namespace ffnbench
