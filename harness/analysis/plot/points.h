#pragma once

#include <vector>

#include "analysis/plot/rows.h"

namespace ffnbench {

// What --ignore names: runs that differ only in these count as one device.
struct Ignored {
  bool host = false;
  bool label = false;
};

// The case without its thread count, which in a plot is part of the device.
inline Case shared_case(const PlotPoint& point) {
  Case spec = point.record->spec;
  spec.threads.reset();
  return spec;
}

// The runs, the devices in the order of `results`, and a point for every record. Throws InputError if a file
// contradicts itself.
PlotRows list_points(const std::vector<LoadedResults>& results, Ignored ignored);

}  // namespace ffnbench
