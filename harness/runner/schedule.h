#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ffn/device_info.h"
#include "results/messages.h"
#include "scenario/plan.h"

namespace ffnbench {

struct Job {
  Case spec;              // as planned, so a default thread count is empty
  std::int64_t position;  // in the results of the whole sweep

  // What an earlier run left behind, for --resume.
  int first_round = 0;
  Picks picks{};
  bool is_retry = false;
  std::vector<std::string> earlier_failures{};  // as warnings
};

struct DeviceSchedule {
  DeviceInfo device;
  std::vector<Job> jobs;  // in plan order
};

// Gives each device its cases, or its share of them in a shard. Throws InputError if a named device is absent.
std::vector<DeviceSchedule> make_schedule(const Plan& plan, const Inventory& inventory);

// The order in which a device's jobs run. Those of one shape stay together, and are shuffled anew for each round, so
// that heat favours none.
std::vector<Job> running_order(std::vector<Job> jobs, std::uint64_t seed, int round);

}  // namespace ffnbench
