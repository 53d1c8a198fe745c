#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "results/result_file.h"
#include "runner/worker_process.h"
#include "scenario/plan.h"

namespace ffnbench {

// Measures cases on one device through a worker, which it replaces whenever that fails. Throws Interrupted.
class DeviceRunner {
 public:
  DeviceRunner(DeviceInfo device, RunOptions options, RunInfo run)
      : device_{std::move(device)}, options_(std::move(options)), run_(std::move(run)) {}

  Record measure(const Case& planned);

  // Measures the ceilings that a record is held against, if they are new or it has beaten them, and warns of any
  // that cannot be trusted. True if the record or the device may have changed.
  bool update_ceilings(Record& record);

  const MeasuredDevice& device() const { return device_; }

 private:
  // What keeps a ceiling's troubles from costing time again after every case.
  struct CeilingHistory {
    std::optional<std::string> failure;
    bool only_when_busy = true;
    double unreached_per_s = 0;  // a case's rate that measuring again did not get to
  };

  Reply ask(const Case& spec, std::optional<Limit> ceiling, double timeout_s);
  void measure_ceiling(const Case& spec, Limit limit, CeilingHistory& history);

  MeasuredDevice device_;
  RunOptions options_;
  RunInfo run_;
  std::optional<WorkerProcess> worker_;
  std::map<std::tuple<std::optional<int>, Limit, std::optional<Precision>>, CeilingHistory> histories_;
};

}  // namespace ffnbench
