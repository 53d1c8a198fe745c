#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "runner/runner.h"

namespace indicators {
class ProgressBar;
}

namespace ffnbench {

// On stderr: a bar if that is a terminal, and else a plain line for each case and round.
class ProgressDisplay : public RunObserver {
 public:
  ProgressDisplay(const std::vector<DeviceSchedule>& schedule, const RunOptions& options);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() override;

  void case_started(const DeviceInfo& device, const Case& spec) override;
  void case_finished(const Record& record, int round) override;
  void device_given_up(const DeviceInfo& device, const std::string& fault) override;

 private:
  // Rounds of cases, and their estimated cost. The time left goes by the cost, since the largest shapes often come
  // last.
  struct Work {
    std::size_t rounds = 0;
    double effort = 0;
  };

  double effort_of(const Case& spec) const;
  std::string time_left() const;

  int rounds_;
  double time_s_;
  std::map<std::string, Work> left_;  // by device
  std::size_t total_ = 0;
  Work done_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace ffnbench
