#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenario/axes.h"
#include "scenario/run_options.h"
#include "scenario/scenario.h"
#include "spec/case.h"

namespace ffnbench {

struct Sweep {
  std::vector<DeviceSelector> devices;
  std::vector<Case> cases;
};

// Widths that --match-budget paired.
struct BudgetPair {
  std::int64_t plain;
  std::int64_t gated;

  auto operator<=>(const BudgetPair&) const = default;
};

// "plain 8192 = gated 5504, +0.8%"
std::string describe(const BudgetPair& pair);

struct RunPlan {
  std::vector<Sweep> sweeps;
  std::vector<BudgetPair> pairs;
  RunOptions options;

  std::vector<DeviceSelector> devices() const;

  // Of all sweeps, in order and without repeats, and only those of the shard if there is one. A device that has no
  // threads to choose has fewer cases, which are split on their own.
  std::vector<Case> cases(bool with_threads = true) const;
};

// Flags override each sweep, and a sweep overrides the scenario's shared keys. These throw InputError.
RunPlan make_run_plan(const Scenario& scenario, const Settings& flags);

// With no scenario and no axis but --device, the scenario is `quick`.
RunPlan plan_command(const std::optional<std::string>& scenario, const Settings& flags);

}  // namespace ffnbench
