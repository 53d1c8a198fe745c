#pragma once

#include <vector>

#include "analysis/plot/points.h"

namespace ffnbench {

// A line for each case that a device has in several runs, oldest step first. Labels or thread counts that a machine's
// device had only once for a case, such as "before" and "after", share a line, as `compare` would pair them.
std::vector<HistoryStep> list_history(const PlotRows& rows, Ignored ignored);

}  // namespace ffnbench
