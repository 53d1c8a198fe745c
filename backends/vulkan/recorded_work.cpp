#include "vulkan/recorded_work.h"

#include <algorithm>

namespace ffnbench::vulkan {

Timing RecordedWork::run(std::int64_t first, std::int64_t count) {
  constexpr double kMostPasses = 2048;  // bounds a command buffer's size, and the GPU's wait while it is recorded
  Timing total;
  for (const std::int64_t end = first + count; first < end;) {
    const std::int64_t passes = std::min(passes_per_submission_, end - first);
    const Timing timing = gpu_->submit([&] {
      for (std::int64_t pass = first; pass < first + passes; ++pass) record_(pass);
    });
    first += passes;
    total.device_seconds += timing.device_seconds;
    total.wall_seconds += timing.wall_seconds;
    const double fit = kLongestSubmissionSeconds * static_cast<double>(passes) / timing.wall_seconds;
    passes_per_submission_ = static_cast<std::int64_t>(std::clamp(fit, 1.0, kMostPasses));
  }
  return total;
}

}  // namespace ffnbench::vulkan
