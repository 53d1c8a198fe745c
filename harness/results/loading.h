#pragma once

#include <string>
#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// Reads result files, the JSON beside a CSV, journals, and folders of them. The parts of a sharded run are joined,
// unless one file is all that was asked for. Throws InputError.
std::vector<LoadedResults> load_results(const std::vector<std::string>& arguments);

}  // namespace ffnbench
