#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/device_run.h"

// Results in the shapes that other tools read. Both tools match rows by name, so there is one series for each case and
// device, from the newest run that has it.
namespace ffnbench {

struct Series {
  std::string name;  // DEVICE/CASE
  const Record* record;
  const RunInfo* run;
};

// Without the hardware in its names, compare.py can also set two machines against each other.
std::vector<Series> series_by_backend(const std::vector<DeviceRun>& runs);

// For a history, in which a runner with another processor must not continue this one's line.
std::vector<Series> series_by_hardware(const std::vector<DeviceRun>& runs);

struct GbenchContext {
  std::string date;
  std::string host_name;
};

struct GbenchRow {
  std::string name;
  std::int64_t family_index = 0;
  std::int64_t repetitions = 0;
  std::int64_t repetition_index = 0;
  int threads = 1;
  double time_us = 0;
  std::optional<std::string> error_message{};
};

struct GbenchFile {
  GbenchContext context;
  std::vector<GbenchRow> benchmarks;
};

// A row of github-action-benchmark's `customSmallerIsBetter`.
struct ActionRow {
  std::string name;
  double value_us = 0;
  std::string range;
  std::string extra;
};

// Stands in for the time of a failed case. compare.py reads a zero as a speed-up of 100%, and without the rows its
// overall mean would improve whenever a slow case fails.
inline constexpr double kFailedTimeUs = 1e12;

GbenchFile to_gbench(const std::vector<Series>& all);                   // of at least one series
std::vector<ActionRow> to_action_rows(const std::vector<Series>& all);  // of the cases that are `ok`

}  // namespace ffnbench
