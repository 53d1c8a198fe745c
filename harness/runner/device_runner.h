#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "results/result_file.h"
#include "runner/device_workers.h"
#include "scenario/run_plan.h"

namespace ffnbench {

// Measures cases on one device, and the ceilings that their efficiency is relative to. Throws Interrupted.
class DeviceRunner {
 public:
  DeviceRunner(DeviceInfo device, RunOptions options, RunInfo run, Command worker)
      : device_{std::move(device)},
        options_(std::move(options)),
        run_(std::move(run)),
        workers_(device_.info, std::move(worker), options_.timeout_s) {}

  // One round of a case. The first tunes it and fills in `picks`, which later ones follow while those work.
  Record measure(const Case& planned, Picks& picks);

  std::optional<std::string> lasting_fault() { return workers_.lasting_fault(); }

  // Ends the worker, so that the next round has a fresh one.
  void end_round();

  // Adds the times of the fixed probes, which run once in a round for each thread count.
  void add_probes(Record& record);

  // Measures the ceilings of a record, if they are not yet known or it has exceeded them, and warns of any
  // that cannot be trusted.
  void update_ceilings(Record& record);

  const MeasuredDevice& device() const { return device_; }

 private:
  // How measuring a ceiling went before, so that a failure is not repeated after every case.
  struct CeilingHistory {
    std::optional<std::string> failure;
    std::vector<CandidateFault> left_out;
    bool only_when_busy = true;
    double unreached_per_s = 0;  // a case's rate that measuring again did not get to
  };

  std::optional<std::vector<double>> probe_us(const Case& spec, Limit limit);
  void measure_ceiling(const Case& spec, Limit limit, CeilingHistory& history);

  MeasuredDevice device_;
  RunOptions options_;
  RunInfo run_;
  DeviceWorkers workers_;
  std::map<std::pair<std::optional<int>, Limit>, std::optional<double>> probes_us_;  // of this round
  std::map<std::tuple<std::optional<int>, Limit, std::optional<Precision>>, CeilingHistory> histories_;
};

}  // namespace ffnbench
