#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"

namespace ffnbench {

struct Sample {
  std::int64_t passes = 0;
  double device_us = 0;  // of one pass
  double wall_us = 0;
};

// The only way that passes are run. It numbers them, so that the rotation through inputs and cold weights carries
// on from call to call, and it leaves calibration and repetition to Google Benchmark.
class Stopwatch {
 public:
  explicit Stopwatch(Work& work) : work_(&work) {}

  // Whether the device has had a pause since it was last warmed up, by this stopwatch or any other.
  static bool has_rested();

  // Longer if the device has rested.
  Sample warm_up(const WarmUp& need);

  // Each sample is as many back-to-back passes as take at least `seconds`.
  std::vector<Sample> sample(double seconds, int count);

  // Each sample is one pass, submitted alone.
  std::vector<Sample> single_calls(int count);

  int last_input() const { return static_cast<int>((next_pass_ - 1) % kInputCount); }

 private:
  std::vector<Sample> benchmark(std::optional<double> seconds, int count);

  Work* work_;
  std::int64_t next_pass_ = 0;
};

std::vector<double> values_of(const std::vector<Sample>& samples, double Sample::* time);

}  // namespace ffnbench
