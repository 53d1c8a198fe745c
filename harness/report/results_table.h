#pragma once

#include <iosfwd>
#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// One device gets all its figures. Several stand side by side, with their speed against the first. Then come
// the tables that compare designs on each device.
void print_results(std::ostream& out, const std::vector<LoadedResults>& results);

}  // namespace ffnbench
