#include "vulkan/probes.h"

#include <algorithm>
#include <cstring>

#include "ffn/normal.h"
#include "support/integers.h"
#include "vulkan/recorded_work.h"

namespace ffnbench::vulkan {
namespace {

// Random values, since real data draws more power than zeros. `bytes` is a multiple of 1 MiB.
Buffer random_buffer(Gpu& gpu, NumberFormat format, std::int64_t bytes) {
  const Matrix values = normal_matrix(format, 1, kMiB / bytes_of(format), 1);
  Buffer buffer = gpu.allocate(bytes);
  gpu.upload(buffer, kMiB, 1, [&](std::byte* staged, std::int64_t first, std::int64_t count) {
    std::memcpy(staged, values.data() + first, count);
  });
  gpu.submit([&] { gpu.replicate(buffer, kMiB); });
  return buffer;
}

// A pass is one dispatch, which keeps its buffers alive.
Probe make_probe(Gpu& gpu, const Program& program, const Buffer& data, std::uint32_t rounds, std::int64_t groups,
                 double amount_per_group) {
  gpu.pipelines().prepare({program});
  const auto pass = [=, &gpu, sink = gpu.allocate(16)](std::int64_t /*pass*/) {
    gpu.dispatch(program, {.x = data.address(), .y = sink.address(), .tokens = rounds}, groups);
  };
  return {std::make_unique<RecordedWork>(gpu, 0, pass), amount_per_group * static_cast<double>(groups)};
}

// Vulkan does not say how large a device is, so a compute probe grows until one pass keeps it busy for a while.
Probe filling_probe(Gpu& gpu, const Program& program, NumberFormat format, double flops_per_group_and_round) {
  constexpr std::uint32_t kRounds = 1024;
  constexpr double kBusySeconds = 0.005;
  constexpr std::int64_t kMostGroups = 1 << 20;
  const Buffer data = random_buffer(gpu, format, kMiB);
  for (std::int64_t groups = 4;; groups *= 2) {
    Probe probe = make_probe(gpu, program, data, kRounds, groups, flops_per_group_and_round * kRounds);
    probe.work->run(0, 1);  // some drivers finish compiling here
    if (groups == kMostGroups || probe.work->run(0, 1).device_seconds >= kBusySeconds) return probe;
  }
}

}  // namespace

std::vector<Probe> memory_probes(Gpu& gpu, std::int64_t bytes) {
  const Capabilities& device = gpu.capabilities();
  const Buffer data =
      random_buffer(gpu, NumberFormat::f32, std::min(ceil_div(bytes, kMiB), device.max_buffer_bytes / kMiB) * kMiB);
  std::vector<Probe> probes;
  for (const std::uint32_t loads : {8, 2}) {
    const Constants constants{.threads = std::min(256U, device.max_threads), .lanes = device.lanes, .step = loads};
    const std::int64_t group_bytes = std::int64_t{16} * constants.threads * loads;
    probes.push_back(make_probe(gpu, {Shader::read_probe, constants}, data, 0, data.size() / group_bytes,
                                static_cast<double>(group_bytes)));
  }
  return probes;
}

std::vector<Probe> compute_probes(Gpu& gpu, WeightFormat format) {
  if (has_run_scales(format)) format = WeightFormat::f16;
  const bool in_int8 = format == WeightFormat::int8;  // for which any random bytes do
  constexpr std::uint32_t kThreads = 128;
  const std::uint32_t lanes = gpu.capabilities().lanes;
  std::vector<Probe> probes;
  if (const std::optional<Matrices> matrices = gpu.capabilities().matrices(format)) {
    const MatrixShape shape = matrices->widest;
    const Constants constants{
        .threads = kThreads, .lanes = lanes, .tile_tokens = 2, .tile_rows = 4, .matrix = shape, .weights = format};
    const std::uint32_t products = kThreads / lanes * constants.tile_tokens * constants.tile_rows;
    probes.push_back(filling_probe(gpu, {Shader::matrix_probe, constants},
                                   in_int8 ? NumberFormat::f32 : number_format(format),
                                   2.0 * products * shape.rows * shape.tokens * shape.depth));
  }
  const Constants constants{
      .threads = kThreads, .lanes = lanes, .tile_rows = 4, .step = 16, .weights = in_int8 ? format : WeightFormat::f32};
  probes.push_back(filling_probe(gpu, {Shader::vector_probe, constants}, NumberFormat::f32,
                                 2.0 * kThreads * constants.tile_rows * (in_int8 ? 16 : 4)));
  return probes;
}

}  // namespace ffnbench::vulkan
