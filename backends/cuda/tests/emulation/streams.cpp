// Streams, events, launches and graphs.

#include "cuda/tests/emulation/streams.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <deque>
#include <span>
#include <utility>

#include "cuda/device/graph_api.h"
#include "cuda/tests/emulation/memory.h"

using namespace ffnbench::emulation;

// NOLINTBEGIN(readability-identifier-naming): the types behind NVIDIA's handles
// One stream is captured, so a graph is a chain. A node's `may_start_early` is the kind of the edge that leads to it.
struct CUgraphNode_st {
  Operation operation;
  CUgraphNode_st* next = nullptr;
  bool has_edge = true;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st {
  std::vector<Operation> operations;
};

struct CUstream_st {
  int device;
  std::unique_ptr<CUgraph_st> capture{};
  cudaStreamCaptureMode mode{};
  bool is_invalidated = false;
  cudaGraphNode_t last = nullptr;
  double milliseconds = 0;
};

struct CUevent_st {
  int device;
  std::optional<double> milliseconds{};
};
// NOLINTEND(readability-identifier-naming)

namespace ffnbench::emulation {
namespace {

constexpr int kDriverWithEdgeKinds = 12030;

std::set<cudaStream_t> streams;
std::map<const void*, std::size_t> dynamic_shared_limits;

cudaError_t check_stream(cudaStream_t stream) {
  if (machine().fault != cudaSuccess) return machine().fault;
  if (!streams.contains(stream))
    return refuse(cudaErrorInvalidResourceHandle, "no such stream; the default is not emulated");
  return stream->is_invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t outside_capture(cudaStream_t stream, const char* call) {
  if (const cudaError_t error = check_stream(stream)) return error;
  if (!stream->capture) return cudaSuccess;
  stream->is_invalidated = true;
  return refuse(cudaErrorStreamCaptureUnsupported, fmt::format("{} during capture", call));
}

cudaError_t needs_edge_kinds() {
  return machine().driver >= kDriverWithEdgeKinds ? cudaSuccess
                                                  : refuse(cudaErrorCallRequiresNewerDriver, "a call of CUDA 12.3");
}

cudaGraphEdgeData edge_to(const CUgraphNode_st& node) {
  cudaGraphEdgeData edge{};
  if (node.operation.may_start_early) {
    edge.from_port = cudaGraphKernelNodePortProgrammatic;
    edge.type = cudaGraphDependencyTypeProgrammatic;
  }
  return edge;
}

// Kernels that may start early do so as early as they can: the last of a row first, and before the one that leads it.
void execute(cudaStream_t stream, std::span<const Operation> operations) {
  while (!operations.empty() && machine().fault == cudaSuccess) {
    const auto end =
        std::find_if_not(operations.begin() + 1, operations.end(), std::mem_fn(&Operation::may_start_early));
    const std::span<const Operation> row(operations.begin(), end);
    std::vector<std::optional<KernelRun>> runs(row.size());
    for (std::size_t i = row.size(); i-- > 0;) {
      const auto& kernel = row[i].kernel;
      if (!kernel) continue;
      KernelRun& run = runs[i].emplace(*kernel);
      if (i > 0) run.start_early();
    }
    for (std::size_t i = 0; i < row.size() && machine().fault == cudaSuccess; ++i) {
      std::optional<KernelRun>& run = runs[i];
      run ? run->finish() : row[i].run();
      if (!row[i].is_launch) continue;
      stream->milliseconds += machine().milliseconds_per_launch;
      if (!margins_are_intact()) machine().fault = refuse(cudaErrorIllegalAddress, "a store out of bounds");
    }
    operations = {end, operations.end()};
  }
}

}  // namespace

cudaError_t enqueue(cudaStream_t stream, Operation operation) {
  if (const cudaError_t error = check_stream(stream)) return error;
  if (operation.is_launch && stream->device != machine().current) {
    return refuse(cudaErrorInvalidResourceHandle, "a launch on the stream of another card");
  }
  if (!stream->capture) {
    execute(stream, {&operation, 1});
    return cudaSuccess;
  }
  if (operation.may_start_early) {
    if (const cudaError_t error = needs_edge_kinds()) return error;
  }
  operation.may_start_early &= stream->last != nullptr && stream->last->operation.is_launch;
  CUgraphNode_st* node = &stream->capture->nodes.emplace_back(CUgraphNode_st{std::move(operation)});
  if (stream->last != nullptr) stream->last->next = node;
  stream->last = node;
  return cudaSuccess;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* function, unsigned most_threads,
                   std::function<void()> thread) {
  const auto within = [](dim3 sizes, dim3 most) {
    return std::min({sizes.x, sizes.y, sizes.z}) > 0 && sizes.x <= most.x && sizes.y <= most.y && sizes.z <= most.z;
  };
  const dim3 block = config.blockDim;
  if (!within(config.gridDim, {INT_MAX, 65535, 65535}) || !within(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024) {
    return refuse(cudaErrorInvalidConfiguration, "a grid or a block is empty or too large");
  }
  if (block.x * block.y * block.z > most_threads)
    return refuse(cudaErrorInvalidValue, "more threads than __launch_bounds__ allows");
  if (config.dynamicSmemBytes > dynamic_shared_limits.try_emplace(function, kDefaultSharedBytes).first->second) {
    return refuse(cudaErrorInvalidValue, "more shared memory than the kernel has opted in to");
  }
  Operation operation{.kernel = Kernel{config.gridDim, block, config.dynamicSmemBytes, std::move(thread)},
                      .is_launch = true};
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id != cudaLaunchAttributeProgrammaticStreamSerialization || model().capability < 90) {
      return refuse(cudaErrorNotSupported, "a launch attribute that this card, or the emulation, lacks");
    }
    operation.may_start_early = attribute.val.programmaticStreamSerializationAllowed != 0;
  }
  return enqueue(config.stream, std::move(operation));
}

cudaError_t outside_strict_capture(const char* call) {
  for (cudaStream_t stream : streams) {
    if (stream->capture && stream->mode != cudaStreamCaptureModeRelaxed) return outside_capture(stream, call);
  }
  return machine().fault;
}

}  // namespace ffnbench::emulation

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's are not in our style
cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 || value > model().shared_kib << 10) {
    return refuse(cudaErrorInvalidValue, "more shared memory than the card has for a block, or another attribute");
  }
  dynamic_shared_limits[function] = value;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = *streams.insert(new CUstream_st{machine().current}).first;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (streams.erase(stream) == 0) return cudaErrorInvalidResourceHandle;
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return outside_capture(stream, "cudaStreamSynchronize"); }

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st{machine().current};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

// An event may be captured, but can then be neither timed nor waited for.
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (const cudaError_t error = check_stream(stream)) return error;
  if (event->device != stream->device) return refuse(cudaErrorInvalidResourceHandle, "an event of another card");
  event->milliseconds = stream->capture ? std::nullopt : std::optional(stream->milliseconds);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return event->milliseconds ? machine().fault : refuse(cudaErrorCapturedEvent, "waiting for an event that never ran");
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->milliseconds || !end->milliseconds)
    return refuse(cudaErrorInvalidResourceHandle, "timing an event that never ran");
  *milliseconds = static_cast<float>(*end->milliseconds - *start->milliseconds);
  return machine().fault;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  if (const cudaError_t error = check_stream(stream)) return error;
  if (stream->capture) return refuse(cudaErrorIllegalState, "the stream is captured already");
  stream->capture = std::make_unique<CUgraph_st>();
  stream->mode = mode;
  stream->last = nullptr;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  std::unique_ptr<CUgraph_st> captured = std::move(stream->capture);
  if (!captured) return refuse(cudaErrorIllegalState, "the stream is not captured");
  if (std::exchange(stream->is_invalidated, false)) return cudaErrorStreamCaptureInvalidated;
  *graph = captured.release();
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* /*id*/,
                                     cudaGraph_t* /*graph*/, const cudaGraphNode_t** last,
                                     const cudaGraphEdgeData** edges, std::size_t* count) {
  static const cudaGraphEdgeData kPlain{};
  if (const cudaError_t error = needs_edge_kinds()) return error;
  if (edges != nullptr && last == nullptr) return cudaErrorInvalidValue;
  *status = stream->capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  if (last != nullptr) *last = &stream->last;
  if (edges != nullptr) *edges = &kPlain;
  if (count != nullptr) *count = stream->capture && stream->last != nullptr ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* followers, cudaGraphEdgeData* edges,
                                           std::size_t* count) {
  if (const cudaError_t error = needs_edge_kinds()) return error;
  if (edges != nullptr && followers == nullptr) return cudaErrorInvalidValue;
  const bool has_one = node->next != nullptr && node->next->has_edge;
  if (has_one && node->next->operation.may_start_early && edges == nullptr) {
    return refuse(cudaErrorLossyQuery, "a query leaves out the kind of an edge");
  }
  *count = has_one && (followers == nullptr || *count > 0) ? 1 : 0;
  if (*count > 0 && followers != nullptr) *followers = node->next;
  if (*count > 0 && edges != nullptr) *edges = edge_to(*node->next);
  return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* edges, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const cudaGraphEdgeData given = edges != nullptr ? edges[i] : cudaGraphEdgeData();
    if (from[i]->next != to[i] || !to[i]->has_edge || given.type != edge_to(*to[i]).type ||
        given.from_port != edge_to(*to[i]).from_port) {
      return refuse(cudaErrorInvalidValue, "removing an edge that the graph lacks");
    }
    to[i]->has_edge = false;
  }
  return needs_edge_kinds();
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (from[i]->next != to[i] || to[i]->has_edge)
      return refuse(cudaErrorInvalidValue, "an edge exists, or leaves the chain");
    to[i]->has_edge = true;
    to[i]->operation.may_start_early = edges != nullptr && edges[i].type == cudaGraphDependencyTypeProgrammatic;
  }
  return needs_edge_kinds();
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  if (!std::ranges::all_of(graph->nodes, &CUgraphNode_st::has_edge))
    return refuse(cudaErrorNotSupported, "a graph is no chain");
  *executable = new CUgraphExec_st();
  for (const CUgraphNode_st& node : graph->nodes) (*executable)->operations.push_back(node.operation);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t /*executable*/, cudaStream_t stream) {
  return outside_capture(stream, "cudaGraphUpload");
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (const cudaError_t error = outside_capture(stream, "cudaGraphLaunch")) return error;
  machine().early_starts =
      static_cast<int>(std::ranges::count(executable->operations, true, &Operation::may_start_early));
  execute(stream, executable->operations);
  return cudaSuccess;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
