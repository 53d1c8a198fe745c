#pragma once

#include <cstdint>
#include <vector>

namespace ffnbench::cuda {

// Consecutive passes that make one graph.
struct Stretch {
  std::int64_t first;  // less than the period
  std::int64_t count;

  auto operator<=>(const Stretch&) const = default;
};

// Cuts runs of passes into stretches that recur, so that few graphs serve any run: each is a power of two long
// and starts at a multiple of its length within a cycle. None takes much over kLongestSubmissionSeconds.
class StretchCutter {
 public:
  // Passes p and p + period do the same.
  explicit StretchCutter(std::int64_t period);

  std::vector<Stretch> cut(std::int64_t first, std::int64_t count) const;

  // Until it has been told how long a pass takes, each stretch is one pass.
  void note_time(double seconds, std::int64_t passes);

 private:
  std::int64_t period_;
  std::int64_t cycle_;  // some periods, long enough to be mostly whole stretches
  std::int64_t longest_ = 1;
};

}  // namespace ffnbench::cuda
