#pragma once

#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// A column of the side-by-side table: one device on one machine, with at most one record for each case. It points into
// the results it was made from.
struct Contender {
  struct Source {
    const LoadedResults* results;
    const MeasuredDevice* device;
  };

  const DeviceInfo& info() const { return sources.front().device->info; }
  const LoadedResults& first() const { return *sources.front().results; }

  std::vector<Source> sources;
  std::vector<const Record*> records;
};

// Runs that measured different cases on the same device, under the same label, make one contender. A run that
// repeats a case stands apart, so that no record hides another. Throws InputError if a file contradicts itself.
std::vector<Contender> line_up(const std::vector<LoadedResults>& results);

}  // namespace ffnbench
