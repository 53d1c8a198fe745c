#include "cuda/device/graph_replay.h"

#include <chrono>
#include <vector>

#include "cuda/device/graph_api.h"

namespace ffnbench::cuda {
namespace {

void append_last_nodes(cudaStream_t stream, std::vector<cudaGraphNode_t>& nodes) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* last = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &edges, &count));
  nodes.insert(nodes.end(), last, last + count);
}

// Some of cuBLASLt's kernels ask to start early, which at the head of a pass would overlap it with the one before.
void make_followers_wait(cudaGraph_t graph, cudaGraphNode_t node) {
  // Not counted first: a query that has no room for the kinds of the edges may fail as lossy.
  std::size_t count = 64;  // a pass starts with one node, or a few
  std::vector<cudaGraphNode_t> followers(count);
  std::vector<cudaGraphEdgeData> edges(count);
  check(cudaGraphNodeGetDependentNodes(node, followers.data(), edges.data(), &count));
  for (std::size_t i = 0; i < count; ++i) {
    if (edges[i].type == cudaGraphDependencyTypeDefault && edges[i].from_port == 0) continue;
    check(cudaGraphRemoveDependencies(graph, &node, &followers[i], &edges[i], 1));
    check(cudaGraphAddDependencies(graph, &node, &followers[i], nullptr, 1));
  }
}

}  // namespace

GraphReplay::GraphReplay(const Context& context, std::int64_t period, std::function<void(std::int64_t)> enqueue)
    : stream_(context.stream.get()),
      guards_passes_(context.card.has_dependent_launch()),
      enqueue_(std::move(enqueue)),
      cutter_(period) {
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
  std::vector<cudaGraphNode_t> ends_of_passes;
  try {
    for (std::int64_t pass = 0; pass < stretch.count; ++pass) {
      enqueue_(stretch.first + pass);
      if (guards_passes_) append_last_nodes(stream_, ends_of_passes);
    }
  } catch (...) {  // the capture has to end, or the stream is of no use to the next case
    if (cudaStreamEndCapture(stream_, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream_, &captured));
  const Owned<cudaGraph_t, cudaGraphDestroy> owner(captured);
  for (cudaGraphNode_t node : ends_of_passes) make_followers_wait(captured, node);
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
