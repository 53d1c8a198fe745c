#pragma once

#include <cstdint>
#include <vector>

#include "ffn/device_info.h"
#include "scenario/plan.h"

namespace ffnbench {

struct Job {
  Case spec;              // as planned, so a default thread count is empty
  std::int64_t position;  // in the results
};

struct DeviceSchedule {
  DeviceInfo device;
  std::vector<Job> jobs;  // in the order in which they run
};

// Gives each device its cases. Those of one shape stay together and are shuffled by the seed, so that heat favours
// none. Throws InputError if a named device is absent.
std::vector<DeviceSchedule> make_schedule(const Plan& plan, const Inventory& inventory);

}  // namespace ffnbench
