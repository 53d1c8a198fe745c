#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ffn/device_info.h"
#include "results/record.h"

// What the runner and a worker say to each other, one line of JSON each. The worker opens with a Greeting, and
// then answers every Request with a Reply.
namespace ffnbench {

struct Greeting {
  std::vector<DeviceInfo> devices{};
  std::optional<std::string> unavailable{};  // why there are none
};

struct MeasureOptions {
  double time_s = 0.3;
  std::uint64_t seed = 1;
  std::optional<std::string> dump_folder{};
};

// Starts the warning of a case whose dump could not be written.
inline constexpr std::string_view kDumpFailed = "the dump failed: ";

struct Request {
  std::string device{};
  Case spec{};
  MeasureOptions options{};
  std::optional<Limit> ceiling{};  // measure this, for the case's precision and threads, instead of the case
};

struct MeasuredCeiling {
  double per_s = 0;   // bytes or FLOPs
  bool busy = false;  // other processes took a share of the device meanwhile
};

struct Reply {
  std::optional<Record> record{};
  std::optional<MeasuredCeiling> ceiling{};  // empty if no probe could run
};

}  // namespace ffnbench
