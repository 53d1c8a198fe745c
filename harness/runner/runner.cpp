#include "runner/runner.h"

#include "runner/device_runner.h"

namespace ffnbench {

void run_schedule(const std::vector<DeviceSchedule>& schedule, const RunOptions& options, RunInfo run,
                  RunOutput& output, RunObserver& observer) {
  output.add({.run = run});
  for (const auto& [device, jobs] : schedule) {
    DeviceRunner runner(device, options, run);
    output.add({.device = runner.device()});
    for (const Job& job : jobs) {
      observer.case_started(device, job.spec);
      Record record = runner.measure(job.spec);
      output.add({.position = job.position, .result = record});  // safe before the ceilings take their time
      if (runner.update_ceilings(record)) {
        output.add({.device = runner.device(), .position = job.position, .result = record});
      }
      observer.case_finished(record);
    }
  }
  run.complete = true;
  output.add({.run = run});
}

}  // namespace ffnbench
