#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ffn/device_info.h"
#include "results/record.h"

// What the runner and a worker say to each other, one line of JSON each. The worker opens with a Greeting, and
// then answers every Request with a Reply. `compare --paired` talks to the workers of other versions, so a field
// that is added here must be optional.
namespace ffnbench {

struct Greeting {
  std::vector<DeviceInfo> devices{};
  std::optional<std::string> unavailable{};                      // why there are none
  std::optional<std::map<std::string, std::string>> unusable{};  // other devices, by id, with the reasons
};

struct MeasureOptions {
  double time_s = 0.3;
  std::uint64_t seed = 1;
  std::optional<std::string> dump_folder{};
};

// Starts the warning of a case whose dump could not be written.
inline constexpr std::string_view kDumpFailed = "the dump failed: ";

// The option that tuning left a knob on. The name finds it in a build that numbers its options differently.
struct Pick {
  std::size_t index = 0;
  std::string option{};

  bool operator==(const Pick&) const = default;
};

// One for each knob; empty until the case has been tuned.
using Picks = std::optional<std::vector<Pick>>;

struct Request {
  std::string device{};
  Case spec{};
  MeasureOptions options{};
  std::optional<Limit> ceiling{};  // measure this, for the case's precision and threads, instead of the case
  std::optional<Limit> probe{};    // or time the fixed probe of this, on the case's threads
  Picks picks{};
};

struct MeasuredCeiling {
  double per_s = 0;   // bytes or FLOPs
  bool busy = false;  // other processes took a share of the device meanwhile
};

struct Reply {
  std::optional<Record> record{};
  std::optional<MeasuredCeiling> ceiling{};  // empty if no probe could run
  std::optional<double> probe_us{};          // likewise
  Picks picks{};
};

}  // namespace ffnbench
