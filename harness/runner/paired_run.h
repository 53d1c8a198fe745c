#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runner/other_build.h"
#include "runner/paired_case.h"
#include "scenario/run_plan.h"

namespace ffnbench {

// One plan on two builds in alternation.
class PairedRun {
 public:
  // Throws InputError if a build has no device, or lacks one that the plan names.
  PairedRun(const BaseAndNew<OtherBuild>& builds, const RunPlan& plan, RunInfo run);

  // Every case gets the plan's rounds, and at least kLeastRounds. Undecided ones then get more, until the time limit.
  // `round_started` is told the round and its number of cases. Throws Interrupted.
  void measure(double threshold, double time_limit_s, const std::function<void(int, std::size_t)>& round_started);

  // What has been measured so far, which `compare_results` takes as paired.
  BaseAndNew<ResultFile> results() const;

 private:
  int least_rounds_;
  BaseAndNew<RunInfo> runs_;
  BaseAndNew<std::map<std::string, DeviceRunner>> runners_;  // by device id
  std::vector<PairedCase> cases_;
};

}  // namespace ffnbench
