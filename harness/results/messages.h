#pragma once

#include <cstdint>
#include <optional>
#include <string>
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

struct Request {
  std::string device{};
  Case spec{};
  MeasureOptions options{};
  std::optional<Limit> ceiling{};  // measure this, for the case's precision and threads, instead of the case
};

struct Reply {
  std::optional<Record> record{};
  std::optional<double> ceiling_per_s{};  // bytes or FLOPs; empty if no probe could run
};

}  // namespace ffnbench
