#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "backend/backend.h"
#include "cuda/device/context.h"
#include "cuda/device/stretches.h"

namespace ffnbench::cuda {

// Runs passes from CUDA graphs, so that the cost of launching them one by one is no part of the device's time, and
// times them with events.
class GraphReplay : public Work {
 public:
  // `enqueue(p)` puts pass p on the stream, and does the same for p + period.
  GraphReplay(const Context& context, std::int64_t period, std::function<void(std::int64_t pass)> enqueue);

  Timing run(std::int64_t first, std::int64_t count) override;

 private:
  using Event = Owned<cudaEvent_t, cudaEventDestroy>;
  using Graph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

  Graph record(Stretch stretch) const;

  cudaStream_t stream_;
  bool guards_passes_;
  std::function<void(std::int64_t)> enqueue_;
  StretchCutter cutter_;
  Event start_;
  Event stop_;
  std::map<Stretch, Graph> graphs_;
  std::int64_t recorded_passes_ = 0;
};

}  // namespace ffnbench::cuda
