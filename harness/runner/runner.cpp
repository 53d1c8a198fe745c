#include "runner/runner.h"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "runner/device_runner.h"
#include "runner/inventory.h"

namespace ffnbench {
namespace {

// Runs the rounds of one device.
class DeviceRounds {
 public:
  DeviceRounds(const DeviceSchedule& schedule, const RunOptions& options, const RunInfo& run, RunOutput& output,
               RunObserver& observer)
      : schedule_(&schedule),
        seed_(options.seed),
        runner_(schedule.device, options, run, worker_command(schedule.device.backend)),
        output_(&output),
        observer_(&observer) {}

  bool has_left_cases() const { return left_cases_; }

  void run_round(int round, bool retries) {
    for (const Job& job : running_order(schedule_->jobs, seed_, round)) {
      const bool is_due = job.is_retry == retries && round >= job.first_round && !stopped_.contains(job.position);
      if (!is_due) continue;
      left_cases_ = given_up_;
      if (!given_up_) run_case(job, round);
    }
    runner_.end_round();
  }

 private:
  void run_case(const Job& job, int round) {
    observer_->case_started(schedule_->device, job.spec);
    Picks& picks = picks_.try_emplace(job.position, job.picks).first->second;
    Record record = runner_.measure(job.spec, picks);
    if (round == 0) {
      record.warnings.insert(record.warnings.end(), job.earlier_failures.begin(), job.earlier_failures.end());
    }
    const bool ok = is_ok(&record);
    // Saved at once, since the run may be killed while the ceilings and probes are measured.
    output_->add({.position = job.position, .round = round, .result = record, .picks = picks, .provisional = ok});
    if (ok) {
      runner_.update_ceilings(record);
      runner_.add_probes(record);
      output_->add(
          {.device = runner_.device(), .position = job.position, .round = round, .result = record, .picks = picks});
    } else {
      stopped_.insert(job.position);
    }
    observer_->case_finished(record, round);

    if (!ends_worker(record.status)) return;
    if (const std::optional<std::string> fault = runner_.lasting_fault()) {
      given_up_ = true;
      observer_->device_given_up(schedule_->device, *fault);
    }
  }

  const DeviceSchedule* schedule_;
  std::uint64_t seed_;
  DeviceRunner runner_;
  RunOutput* output_;
  RunObserver* observer_;
  std::map<std::int64_t, Picks> picks_;  // by position
  std::set<std::int64_t> stopped_;
  bool given_up_ = false;
  bool left_cases_ = false;
};

}  // namespace

void run_schedule(const RunStart& start, const RunOptions& options, RunOutput& output, RunObserver& observer) {
  std::list<DeviceRounds> devices;
  for (const DeviceSchedule& entry : start.schedule) devices.emplace_back(entry, options, start.run, output, observer);
  for (const bool retries : {false, true}) {
    for (int round = 0; round < options.rounds; ++round) {
      for (DeviceRounds& device : devices) device.run_round(round, retries);
    }
  }
  RunInfo run = start.saved_run;
  run.complete = std::ranges::none_of(devices, &DeviceRounds::has_left_cases);
  output.add({.run = run});
}

}  // namespace ffnbench
