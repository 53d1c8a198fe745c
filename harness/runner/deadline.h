#pragma once

#include <algorithm>
#include <chrono>

namespace ffnbench {

// How long the runner waits for a worker.
struct Deadline {
  double seconds = 0;
  bool restarts = true;  // at each sign of progress
};

// Counts only time in which this process was awake, so that a machine that is suspended, or a job that is stopped and
// continued, misses no deadline. Its owner calls `tick` several times a second, and a longer gap was such a pause.
class AwakeClock {
 public:
  using Time = std::chrono::steady_clock::time_point;

  explicit AwakeClock(Time now = std::chrono::steady_clock::now()) : last_(now) {}

  double tick(Time now = std::chrono::steady_clock::now()) {
    constexpr double kLongestGapSeconds = 0.5;
    seconds_ += std::min(std::chrono::duration<double>(now - last_).count(), kLongestGapSeconds);
    last_ = now;
    return seconds_;
  }

 private:
  Time last_;
  double seconds_ = 0;
};

}  // namespace ffnbench
