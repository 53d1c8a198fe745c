#include "cuda/device/stretches.h"

#include <algorithm>
#include <bit>

#include "backend/backend.h"
#include "support/integers.h"

namespace ffnbench::cuda {

StretchCutter::StretchCutter(std::int64_t period) : period_(period), cycle_(round_up(512, period)) {}

std::vector<Stretch> StretchCutter::cut(std::int64_t first, std::int64_t count) const {
  std::vector<Stretch> stretches;
  for (const std::int64_t end = first + count; first < end; first += stretches.back().count) {
    std::int64_t length = longest_;
    const std::int64_t place = first % cycle_;
    while (place % length != 0 || place + length > cycle_ || first + length > end) length /= 2;
    stretches.push_back({first % period_, length});
  }
  return stretches;
}

void StretchCutter::note_time(double seconds, std::int64_t passes) {
  constexpr double kMostPasses = 64;  // by then the gap between two submissions is under 1% of even the least pass
  const double fit = kLongestSubmissionSeconds * static_cast<double>(passes) / seconds;
  longest_ = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(fit, 1.0, kMostPasses))));
}

}  // namespace ffnbench::cuda
