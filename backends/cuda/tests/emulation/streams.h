#pragma once

#include <functional>
#include <optional>

#include "cuda/tests/emulation/threads.h"

namespace ffnbench::emulation {

// One piece of work on a stream: a kernel of threads, or else what `run` does.
struct Operation {
  std::optional<Kernel> kernel{};
  std::function<void()> run{};
  bool is_launch = false;  // as opposed to a copy or a fill
  bool may_start_early = false;
};

// Runs it at once or, while the stream is captured, adds it to the graph. A kernel's fault shows at the next call.
cudaError_t enqueue(cudaStream_t stream, Operation operation);

// Checks a launch against the card's limits and the kernel's own bound, and enqueues it.
cudaError_t launch(const cudaLaunchConfig_t& config, const void* function, unsigned most_threads,
                   std::function<void()> thread);

// For calls that only the relaxed mode of capture allows. Also gives any earlier fault.
cudaError_t outside_strict_capture(const char* call);

}  // namespace ffnbench::emulation
