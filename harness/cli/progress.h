#pragma once

#include <chrono>
#include <cstddef>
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
  Progress(const std::vector<DeviceSchedule>& schedule, int rounds);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override;

  void case_started(const DeviceInfo& device, const Case& spec) override;
  void case_finished(const Record& record, int round) override;

 private:
  std::string time_left() const;

  int rounds_;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  double total_effort_ = 0;
  double done_effort_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace ffnbench::cli
