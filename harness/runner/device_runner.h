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

  // Measures the ceilings that a record is held against, if they are new or it has beaten them. One that
  // cannot be measured becomes a warning. True if the record or the device may have changed.
  bool update_ceilings(Record& record);

  const MeasuredDevice& device() const { return device_; }

 private:
  Reply ask(const Case& spec, std::optional<Limit> ceiling, double timeout_s);
  void measure_ceiling(const Case& spec, Limit limit);

  MeasuredDevice device_;
  RunOptions options_;
  RunInfo run_;
  std::optional<WorkerProcess> worker_;
  // Why a ceiling is missing, so that a probe which fails does so once and not after every case.
  std::map<std::tuple<std::optional<int>, Limit, Precision>, std::string> failed_ceilings_;
};

}  // namespace ffnbench
