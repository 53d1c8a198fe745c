#pragma once

#include <string>

#include "runner/resume.h"
#include "runner/run_output.h"

namespace ffnbench {

class RunObserver {
 public:
  virtual ~RunObserver() = default;
  virtual void case_started(const DeviceInfo& device, const Case& spec) = 0;
  virtual void case_finished(const Record& record, int round) = 0;
  virtual void device_given_up(const DeviceInfo& device, const std::string& fault) = 0;
};

// Runs the schedule round by round and one device at a time, and then likewise the retries, adding each record to
// `output` as it comes. A case that is not `ok` gets no further rounds, and a device that stays dead no further cases.
// Throws Interrupted, and std::system_error if the journal cannot be written.
void run_schedule(const RunStart& start, const RunOptions& options, RunOutput& output, RunObserver& observer);

}  // namespace ffnbench
