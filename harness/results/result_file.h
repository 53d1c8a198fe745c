#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ffn/device_info.h"
#include "results/ceilings.h"
#include "results/record.h"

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

  bool operator==(const RunInfo&) const = default;
};

struct MeasuredDevice {
  DeviceInfo info;
  std::vector<Ceilings> ceilings{};

  Ceilings& ceilings_for(std::optional<int> threads);  // adds an empty entry if there is none
};

struct ResultFile {
  int format = kResultFormat;
  RunInfo run;
  std::vector<MeasuredDevice> devices;
  std::vector<Record> results;
};

struct LoadedResults {
  std::filesystem::path path;
  ResultFile file;
};

// Reads result files, the JSON beside a CSV, journals, and folders of result files. Throws InputError.
std::vector<LoadedResults> load_results(const std::vector<std::string>& arguments);

}  // namespace ffnbench
