#pragma once

#include <cstdint>
#include <functional>

#include "backend/backend.h"
#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {

// Runs passes in submissions that each carry their own timestamps, so that the gaps between them are no part of
// the device's time.
class RecordedWork : public Work {
 public:
  // `flops`, of one pass, stands in for its time until that is known.
  RecordedWork(Gpu& gpu, double flops, std::function<void(std::int64_t pass)> record);

  Timing run(std::int64_t first, std::int64_t count) override;

 private:
  Gpu* gpu_;
  std::function<void(std::int64_t)> record_;
  double pass_seconds_;
};

}  // namespace ffnbench::vulkan
