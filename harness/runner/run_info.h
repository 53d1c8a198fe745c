#pragma once

#include <string>
#include <vector>

#include "results/result_file.h"
#include "scenario/plan.h"

namespace ffnbench {

// What it takes to repeat a run that starts now. `arguments` are those after the program's name.
// Throws InputError for a label that a result file cannot hold.
RunInfo describe_run(const RunOptions& options, const std::vector<std::string>& arguments);

}  // namespace ffnbench
