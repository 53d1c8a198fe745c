#pragma once

#include <string>
#include <utility>
#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// What one run measured on one device. It points into the results that it was made from.
struct DeviceRun {
  const LoadedResults* source;
  const DeviceInfo* device;
  std::vector<const Record*> records;

  const RunInfo& run() const { return source->file.run; }

  // All that tells devices apart between runs: drivers rename and reorder devices, and CI renames hosts.
  std::pair<std::string, std::string> hardware() const { return {device->backend, device->hardware_id}; }
};

// Throws InputError if a file contradicts itself, or if an `ok` record lacks its times.
void require_consistent(const LoadedResults& results);

// The devices of every run, the newest run first. Throws InputError likewise.
std::vector<DeviceRun> device_runs(const std::vector<LoadedResults>& results);

}  // namespace ffnbench
