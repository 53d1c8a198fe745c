#pragma once

#include <cstdint>
#include <vector>

#include "results/pick.h"
#include "scenario/run_plan.h"
#include "spec/device_info.h"
#include "spec/warning.h"

namespace ffnbench {

struct Job {
  Case spec;              // as planned, so a default thread count is empty
  std::int64_t position;  // in the results of the whole sweep

  // What an earlier run left behind, for --resume.
  int first_round = 0;
  Picks picks{};
  bool is_retry = false;
  std::vector<Warning> earlier_failures{};
};

struct DeviceSchedule {
  DeviceInfo device;
  std::vector<Job> jobs;  // in plan order
};

// Gives each device its cases, or its share of them in a shard. Throws InputError if a named device is absent.
std::vector<DeviceSchedule> make_schedule(const RunPlan& plan, const Inventory& inventory);

// The order in which a device's jobs run. Those of one shape stay together, and are shuffled anew for each round, so
// that no case always meets the device cool.
std::vector<Job> running_order(std::vector<Job> jobs, std::uint64_t seed, int round);

}  // namespace ffnbench
