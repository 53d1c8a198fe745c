#pragma once

#include <algorithm>
#include <cstdint>
#include <magic_enum/magic_enum.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/formats.h"

namespace ffnbench {

// The two things that bound a block's speed on any device.
enum class Limit { memory, compute };

struct DeviceInfo {
  std::string id{};  // what --device takes: "cpu", "cuda:1"
  std::string backend{};
  std::string name{};
  std::string hardware_id{};  // the same for equal hardware, whatever its driver calls it
  bool software = false;      // an emulation, whose times say nothing about hardware
  std::int64_t memory_bytes = 0;
  std::optional<std::int64_t> cache_bytes{};  // last level, over the default threads
  std::optional<int> default_threads{};       // empty where there are no threads to choose
  std::optional<std::string> driver{};
  std::map<std::string, std::string> libraries{};  // name to version, as loaded
  std::vector<Precision> precisions{};
};

// What a machine has.
struct Inventory {
  std::vector<DeviceInfo> devices{};
  std::map<std::string, std::string> unavailable{};  // the reason, for a backend or a single device
};

// For a backend to list its precisions. It has kernels for a whole family, and so for each new format of it.
inline std::vector<Precision> precisions_without(std::initializer_list<Precision> lacking) {
  std::vector<Precision> precisions;
  for (const Precision each : magic_enum::enum_values<Precision>()) {
    if (std::ranges::count(lacking, each) == 0) precisions.push_back(each);
  }
  return precisions;
}

}  // namespace ffnbench
