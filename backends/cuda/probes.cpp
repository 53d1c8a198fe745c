#include "cuda/probes.h"

#include <algorithm>

#include "cuda/graph_replay.h"
#include "cuda/kernels/kernels.h"
#include "ffn/normal.h"

namespace ffnbench::cuda {
namespace {

// Random values to work on, since real data draws more power than zeros.
struct ProbeData {
  ProbeData(WeightFormat format, std::int64_t bytes, cudaStream_t stream) : values(bytes), sink(sizeof(unsigned)) {
    const HostBuffer random(std::min(bytes, 4 * kMiB));
    const std::int64_t count = random.size() / element_bytes(format);
    Weights(format, 1, count, normal_values(1, 1)).copy_padded(0, 0, count, random.data());
    copy_bytes(values.data(), random.data(), random.size(), stream);
    values.replicate(random.size(), stream);
  }

  DeviceBuffer values;
  DeviceBuffer sink;
};

// In int8 and fp8 even the library's block spends a part of its time on scales, so its product is timed alone.
Probe bare_product(const Context& context, Precision precision) {
  constexpr std::int64_t kSide = 4096;
  constexpr std::int64_t kMatrixBytes = kSide * 2 * kSide;
  const ProductShape shape = forward_product(precision, kSide, 2 * kSide, kSide);
  cudaStream_t stream = context.stream.get();
  const auto data = std::make_shared<ProbeData>(traits_of(precision).weights, 2 * kMatrixBytes, stream);
  const auto product = std::make_shared<LibraryProduct>(context.library.get(), shape, 0, nullptr);
  const auto workspace = std::make_shared<DeviceBuffer>(product->workspace_bytes());
  const auto sums = std::make_shared<DeviceBuffer>(kSide * kSide * sum_bytes(precision));
  const auto pass = [=](std::int64_t /*pass*/) {
    const std::byte* codes = data->values.data();
    product->enqueue(codes, codes + kMatrixBytes, nullptr, sums->data(), *workspace, stream);
  };
  return {std::make_unique<GraphReplay>(context, 1, pass), 2.0 * kSide * 2 * kSide * kSide};
}

}  // namespace

std::vector<Probe> memory_probes(const Context& context, std::int64_t bytes) {
  cudaStream_t stream = context.stream.get();
  const auto data = std::make_shared<ProbeData>(WeightFormat::f32, round_up(bytes, kMiB), stream);
  const auto pass = [=](std::int64_t /*pass*/) {
    launch_read_probe(data->values.data(), data->values.size(), data->sink.data(), stream);
  };
  std::vector<Probe> probes;
  probes.push_back({std::make_unique<GraphReplay>(context, 1, pass), static_cast<double>(data->values.size())});
  return probes;
}

std::vector<Probe> compute_probes(const Context& context, Precision precision) {
  std::vector<Probe> probes;
  if (has_row_scales(traits_of(precision).weights)) probes.push_back(bare_product(context, precision));
  // The assembler shares the parts of an emulated `mma` between the probe's rounds, which would count work that is
  // never done. There, and on Turing, the library finds the peak, and the probe only a rate that lies below it.
  precision = context.card.has_native_mma(precision) ? multiplied_in(precision) : Precision::f32;
  cudaStream_t stream = context.stream.get();
  const auto data = std::make_shared<ProbeData>(traits_of(precision).weights, kMultiplyProbeBytes, stream);
  const auto pass = [=, card = context.card](std::int64_t /*pass*/) {
    launch_multiply_probe(precision, data->values.data(), data->sink.data(), card, stream);
  };
  probes.push_back({std::make_unique<GraphReplay>(context, 1, pass), multiply_probe_flops(precision, context.card)});
  return probes;
}

}  // namespace ffnbench::cuda
