#include "runner/runner.h"

#include <map>
#include <set>

#include "runner/device_runner.h"
#include "runner/inventory.h"

namespace ffnbench {

void run_schedule(const std::vector<DeviceSchedule>& schedule, const RunOptions& options, RunInfo run,
                  RunOutput& output, RunObserver& observer) {
  output.add({.run = run});
  std::map<std::string, DeviceRunner> runners;
  std::map<std::int64_t, Picks> picks;
  std::set<std::int64_t> stopped;
  for (int round = 0; round < options.rounds; ++round) {
    for (const auto& [device, jobs] : schedule) {
      DeviceRunner& runner =
          runners.try_emplace(device.id, device, options, run, worker_command(device.backend)).first->second;
      output.add({.device = runner.device()});
      for (const auto& [spec, position] : running_order(jobs, options.seed, round)) {
        if (stopped.contains(position)) continue;
        observer.case_started(device, spec);
        Record record = runner.measure(spec, picks[position]);
        output.add({.position = position, .round = round, .result = record});  // safe before the rest takes its time
        if (record.status == Status::ok) {
          runner.update_ceilings(record);
          runner.add_probes(record);
          output.add({.device = runner.device(), .position = position, .round = round, .result = record});
        } else {
          stopped.insert(position);
        }
        observer.case_finished(record, round);
      }
      runner.end_round();
    }
  }
  run.complete = true;
  output.add({.run = run});
}

}  // namespace ffnbench
