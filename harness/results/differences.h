#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/device_run.h"

namespace ffnbench {

// Something besides the times that is not the same in two runs, and may explain a change.
struct Difference {
  std::string what;  // "commit", "driver", "oneDNN", "threads"
  std::optional<std::string> base;
  std::optional<std::string> next;
};

std::vector<Difference> list_differences(const DeviceRun& base, const DeviceRun& next);

using Facts = std::map<std::string, std::string>;

std::vector<Difference> list_differences(const Facts& before, const Facts& after);

// What measurements must share to be saved as one run: build, options and devices. Hosts may differ.
Facts conditions_of(const ResultFile& file);

}  // namespace ffnbench
