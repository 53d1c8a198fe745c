#pragma once

#include <string>
#include <vector>

#include "results/result_file.h"
#include "runner/schedule.h"

namespace ffnbench {

// What it takes to repeat a run that starts now. `arguments` are those after the program's name.
// Throws InputError for a label that a result file cannot hold.
RunInfo describe_run(const RunOptions& options, const std::vector<std::string>& arguments);

// A digest of this program and of the schedule's workers. It tells apart what a commit does not: other compiler flags,
// and uncommitted changes.
std::string identify_build(const std::vector<DeviceSchedule>& schedule);

}  // namespace ffnbench
