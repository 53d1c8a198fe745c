#include "cuda/probes.h"

#include <algorithm>

#include "cuda/graph_replay.h"
#include "cuda/kernels/kernels.h"
#include "ffn/normal.h"

namespace ffnbench::cuda {
namespace {

// Random values to work on, since real data draws more power than zeros.
struct ProbeData {
  ProbeData(NumberFormat format, std::int64_t bytes, cudaStream_t stream) : values(bytes), sink(sizeof(unsigned)) {
    const Matrix random = normal_matrix(format, 1, std::min(bytes, 4 * kMiB) / bytes_of(format), 1);
    copy_bytes(values.data(), random.data(), random.bytes(), stream);
    values.replicate(random.bytes(), stream);
  }

  DeviceBuffer values;
  DeviceBuffer sink;
};

}  // namespace

std::vector<Probe> memory_probes(const Context& context, std::int64_t bytes) {
  cudaStream_t stream = context.stream.get();
  const auto data = std::make_shared<ProbeData>(NumberFormat::f32, round_up(bytes, kMiB), stream);
  const auto pass = [=](std::int64_t /*pass*/) {
    launch_read_probe(data->values.data(), data->values.size(), data->sink.data(), stream);
  };
  std::vector<Probe> probes;
  probes.push_back({std::make_unique<GraphReplay>(context, 1, pass), static_cast<double>(data->values.size())});
  return probes;
}

std::vector<Probe> compute_probes(const Context& context, Precision precision) {
  // Turing's tensor cores take another shape. There the library product finds their peak.
  if (!context.card.has_ampere_tensor_cores()) precision = Precision::f32;
  cudaStream_t stream = context.stream.get();
  const auto data = std::make_shared<ProbeData>(traits_of(precision).storage, kMultiplyProbeBytes, stream);
  const auto pass = [=, card = context.card](std::int64_t /*pass*/) {
    launch_multiply_probe(precision, data->values.data(), data->sink.data(), card, stream);
  };
  std::vector<Probe> probes;
  probes.push_back({std::make_unique<GraphReplay>(context, 1, pass), multiply_probe_flops(precision, context.card)});
  return probes;
}

}  // namespace ffnbench::cuda
