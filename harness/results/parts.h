#pragma once

#include <string>
#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// Makes one run of the parts that --shard wrote, in the place of the first of them. Parts belong together if they share
// the sweep and the conditions. Whole runs pass through.
std::vector<LoadedResults> join_parts(std::vector<LoadedResults> files);

// For the end of a title: what keeps these results from being a whole run, as in ", incomplete run, missing part 2 of
// 3".
std::string shortfall_of(const LoadedResults& results);

}  // namespace ffnbench
