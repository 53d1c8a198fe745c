#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/pick.h"
#include "results/record.h"
#include "spec/device_info.h"

// What the runner and a worker say to each other, one line of JSON each. The worker opens with a Greeting, and
// then answers every Request with a Reply, after any number that hold only `progress`. `compare --paired` talks to the
// workers of other versions, so a field that is added here must be optional.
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

// What a worker runs at one time: "KNOB=OPTION" for each knob, or a part of a ceiling's work. Empty while it compiles
// all candidates ahead.
using Trial = std::vector<std::string>;

struct FailedTrial {
  Trial trial{};
  Status status = Status::crashed;
  std::string reason{};
};

// The crashes and hangs of earlier workers, so that this one avoids their causes.
struct Setbacks {
  std::vector<FailedTrial> failed{};            // of this request
  std::map<std::string, std::string> barred{};  // candidates that failed too often in other cases, with the reasons
  bool compile_ahead = true;
};

struct Request {
  std::string device{};
  Case spec{};
  MeasureOptions options{};
  std::optional<Limit> ceiling{};  // measure this, for the case's precision and threads, instead of the case
  std::optional<Limit> probe{};    // or time the fixed probe of this, on the case's threads
  Picks picks{};
  std::optional<bool> check{};         // verify each candidate, or each probe of `ceiling`, and time nothing
  std::optional<Setbacks> setbacks{};  // a runner that sends these also reads progress
};

struct Progress {
  std::optional<Trial> trial{};  // what is running, and so is blamed for a crash or a hang
};

struct CandidateFault {
  std::string candidate{};
  std::string reason{};

  bool operator==(const CandidateFault&) const = default;
};

struct MeasuredCeiling {
  double per_s = 0;                                       // bytes or FLOPs; 0 if all the work was left out
  bool busy = false;                                      // other processes took a share of the device meanwhile
  std::optional<std::vector<CandidateFault>> left_out{};  // work that failed or was wrong
};

// The outcome of `check` for one case, or for the probes of one ceiling.
struct Checked {
  Status status = Status::ok;  // `ok` if any candidate works
  std::optional<std::string> message{};
  std::vector<std::string> passed{};
  std::vector<CandidateFault> failed{};
};

struct Reply {
  std::optional<Record> record{};
  std::optional<MeasuredCeiling> ceiling{};  // empty if no probe could run
  std::optional<double> probe_us{};          // likewise
  Picks picks{};
  std::optional<Checked> checked{};
  std::optional<std::vector<CandidateFault>> lost{};  // an entry for each time that a candidate failed
  std::optional<Progress> progress{};
};

}  // namespace ffnbench
