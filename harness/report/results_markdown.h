#pragma once

#include <iosfwd>
#include <vector>

#include "results/device_run.h"

namespace ffnbench {

// A heading and a table for each run on each device.
void print_results_markdown(std::ostream& out, const std::vector<DeviceRun>& runs);

}  // namespace ffnbench
