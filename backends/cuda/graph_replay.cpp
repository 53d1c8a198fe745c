#include "cuda/graph_replay.h"

#include <chrono>
#include <vector>

namespace ffnbench::cuda {

GraphReplay::GraphReplay(cudaStream_t stream, std::int64_t period, std::function<void(std::int64_t)> enqueue)
    : stream_(stream), enqueue_(std::move(enqueue)), cutter_(period) {
  for (Event* event : {&start_, &stop_}) {
    cudaEvent_t created = nullptr;
    check(cudaEventCreate(&created));
    event->reset(created);
  }
  // Once outside a graph, where libraries load their kernels and a bad launch gives a clear error.
  enqueue_(0);
  check(cudaStreamSynchronize(stream_));
}

GraphReplay::Graph GraphReplay::record(Stretch stretch) const {
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
  cudaGraph_t captured = nullptr;
  try {
    for (std::int64_t pass = 0; pass < stretch.count; ++pass) enqueue_(stretch.first + pass);
  } catch (...) {  // or the stream would be of no use to the next case
    if (cudaStreamEndCapture(stream_, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream_, &captured));
  const Owned<cudaGraph_t, cudaGraphDestroy> owner(captured);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, captured, 0));
  Graph graph(executable);
  check(cudaGraphUpload(executable, stream_));  // which its first launch would otherwise do, on the clock
  return graph;
}

Timing GraphReplay::run(std::int64_t first, std::int64_t count) {
  constexpr std::int64_t kMostRecordedPasses = 20'000;  // graphs take device memory; only tiny weights get here
  if (recorded_passes_ > kMostRecordedPasses) {
    graphs_.clear();
    recorded_passes_ = 0;
  }
  std::vector<cudaGraphExec_t> sequence;
  for (const Stretch& stretch : cutter_.cut(first, count)) {
    Graph& graph = graphs_[stretch];
    if (!graph) {
      graph = record(stretch);
      recorded_passes_ += stretch.count;
    }
    sequence.push_back(graph.get());
  }
  check(cudaStreamSynchronize(stream_));

  const auto submitted = std::chrono::steady_clock::now();
  check(cudaEventRecord(start_.get(), stream_));
  for (cudaGraphExec_t graph : sequence) check(cudaGraphLaunch(graph, stream_));
  check(cudaEventRecord(stop_.get(), stream_));
  check(cudaEventSynchronize(stop_.get()));
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - submitted;

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
  cutter_.note_time(milliseconds * 1e-3, count);
  return {milliseconds * 1e-3, waited.count()};
}

}  // namespace ffnbench::cuda
