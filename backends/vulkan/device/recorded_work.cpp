#include "vulkan/device/recorded_work.h"

#include <algorithm>

namespace ffnbench::vulkan {

RecordedWork::RecordedWork(Gpu& gpu, double flops, std::function<void(std::int64_t)> record)
    : gpu_(&gpu), record_(std::move(record)) {
  constexpr double kSlowFlopsPerSecond = 5e11;  // an integrated GPU's
  pass_seconds_ = std::max(flops / kSlowFlopsPerSecond, kLongestSubmissionSeconds);
}

Timing RecordedWork::run(std::int64_t first, std::int64_t count) {
  constexpr double kMostPasses = 2048;  // bounds a command buffer's size, and the GPU's wait while it is recorded
  Timing total;
  for (const std::int64_t end = first + count; first < end;) {
    const double fit = kLongestSubmissionSeconds / pass_seconds_;
    const std::int64_t passes = std::min(static_cast<std::int64_t>(std::clamp(fit, 1.0, kMostPasses)), end - first);
    const auto record = [&] {
      for (std::int64_t pass = first; pass < first + passes; ++pass) record_(pass);
    };
    const Timing timing = gpu_->submit(record, /*in_pieces=*/fit < 1);
    first += passes;
    total.device_seconds += timing.device_seconds;
    total.wall_seconds += timing.wall_seconds;
    pass_seconds_ = timing.wall_seconds / static_cast<double>(passes);
  }
  return total;
}

}  // namespace ffnbench::vulkan
