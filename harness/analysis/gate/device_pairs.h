#pragma once

#include <optional>
#include <vector>

#include "results/device_run.h"

namespace ffnbench {

// A device that has vanished lacks `next`, and one that has appeared lacks `base`.
struct DevicePair {
  std::optional<DeviceRun> base;
  std::optional<DeviceRun> next;
};

// Takes the newest run of each device on each side, and pairs them by hardware. Throws InputError if BASE is
// incomplete, if a side is empty, or if the two were measured on different hardware.
std::vector<DevicePair> pair_devices(const std::vector<LoadedResults>& base, const std::vector<LoadedResults>& next);

}  // namespace ffnbench
