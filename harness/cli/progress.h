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

namespace ffnbench::cli {

// On stderr: a bar if that is a terminal, and else a plain line for each case and round.
class Progress : public RunObserver {
 public:
  Progress(const std::vector<DeviceSchedule>& schedule, const RunOptions& options);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override;

  void case_started(const DeviceInfo& device, const Case& spec) override;
  void case_finished(const Record& record, int round) override;
  void device_given_up(const DeviceInfo& device, const std::string& fault) override;

 private:
  // Rounds of cases. Their effort keeps a sweep that ends in its largest shapes from promising too much.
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

}  // namespace ffnbench::cli
