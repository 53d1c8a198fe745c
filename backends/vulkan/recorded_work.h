#pragma once

#include <cstdint>
#include <functional>

#include "backend/backend.h"
#include "vulkan/gpu.h"

namespace ffnbench::vulkan {

// Runs passes in submissions that each carry their own timestamps, so that the gaps between them are no part of
// the device's time.
class RecordedWork : public Work {
 public:
  RecordedWork(Gpu& gpu, std::function<void(std::int64_t pass)> record) : gpu_(&gpu), record_(std::move(record)) {}

  Timing run(std::int64_t first, std::int64_t count) override;

 private:
  Gpu* gpu_;
  std::function<void(std::int64_t)> record_;
  std::int64_t passes_per_submission_ = 1;  // until it is known how long a pass takes
};

}  // namespace ffnbench::vulkan
