#pragma once

#include <vector>

#include "runner/run_output.h"
#include "runner/schedule.h"

namespace ffnbench {

class RunObserver {
 public:
  virtual ~RunObserver() = default;
  virtual void case_started(const DeviceInfo& device, const Case& spec) = 0;
  virtual void case_finished(const Record& record, int round) = 0;
};

// Runs the schedule round by round and one device at a time, adding each record to `output` as it comes. A case that
// is not `ok` gets no further rounds. Throws Interrupted, and std::system_error if the journal cannot be written.
void run_schedule(const std::vector<DeviceSchedule>& schedule, const RunOptions& options, RunInfo run,
                  RunOutput& output, RunObserver& observer);

}  // namespace ffnbench
