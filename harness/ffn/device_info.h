#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ffn/precision.h"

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

}  // namespace ffnbench
