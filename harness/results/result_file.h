#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "results/ceilings.h"
#include "results/pick.h"
#include "results/record.h"
#include "spec/device_info.h"
#include "support/shard.h"

namespace ffnbench {

// Raised when a field changes its meaning or goes away. Added fields leave it as it is.
inline constexpr int kResultFormat = 1;

struct RunInfo {
  std::string version;
  std::optional<std::string> commit;
  std::string command;
  std::string start_time;
  std::uint64_t seed = 0;
  double time_s = 0;
  std::optional<int> rounds;
  std::optional<std::string> pairing;  // the same in two runs whose rounds alternated
  std::optional<std::string> label;
  std::string host;
  std::string os;
  std::string compiler;
  bool complete = false;  // every planned case has had its rounds
  std::optional<std::string> build_id{};
  std::optional<Shard> shard{};

  bool operator==(const RunInfo&) const = default;
};

struct MeasuredDevice {
  DeviceInfo info;
  std::vector<Ceilings> ceilings{};

  Ceilings& ceilings_for(std::optional<int> threads);  // adds an empty entry if there is none
};

// Adds a device to the list. If its id is there already, the higher of each ceiling holds.
void merge_device(std::vector<MeasuredDevice>& devices, const MeasuredDevice& device);

// Those of a record's device and thread count; empty if none were measured.
Ceilings ceilings_of(const Record& record, const std::vector<MeasuredDevice>& devices);

// What --resume needs to give a case the rest of its rounds.
struct UnfinishedCase {
  std::vector<Record> rounds{};  // each on its own; at least one
  int rounds_done = 0;           // one fewer, if the last was cut off before its ceilings and probes
  Picks picks{};
};

struct ResultFile {
  int format = kResultFormat;
  RunInfo run;
  std::vector<MeasuredDevice> devices;
  std::vector<Record> results;
  std::optional<std::vector<std::int64_t>> positions{};  // of a shard's results in the whole sweep
  std::optional<std::vector<UnfinishedCase>> unfinished{};
};

// One run: a file, or the parts of a sharded run and the path of the first.
struct LoadedResults {
  std::filesystem::path path;
  ResultFile file;
  std::optional<std::string> missing_parts{};  // "parts 2, 5 of 8"
};

}  // namespace ffnbench
