#pragma once

#include <vector>

#include "results/plot_rows.h"

namespace ffnbench::cli {

// What is not to tell two devices apart.
struct Ignored {
  bool host = false;
  bool label = false;
};

// A case as devices share it: here, the thread count belongs to the device.
inline Case shared_case(const PlotPoint& point) {
  Case spec = point.record->spec;
  spec.threads.reset();
  return spec;
}

// The runs, the devices in the order of `results`, and a point for every record. Throws InputError if a file
// contradicts itself.
PlotRows list_points(const std::vector<LoadedResults>& results, Ignored ignored);

}  // namespace ffnbench::cli
