#include "vulkan/device/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "backend/probing.h"
#include "backend/staging.h"
#include "support/enum_name.h"
#include "support/integers.h"
#include "vulkan/device/device_memory.h"
#include "vulkan/device/probe_data.h"
#include "vulkan/device/recorded_work.h"

namespace ffnbench::vulkan {
namespace {

constexpr std::int64_t kWordBytes = 4;

using SharedMemory = std::shared_ptr<DeviceMemory>;

// Of `size` bytes, which repeat `pattern`.
SharedMemory repeating_buffer(Gpu& gpu, std::span<const std::byte> pattern, std::int64_t size) {
  const auto memory = std::make_shared<DeviceMemory>(gpu, size);
  const std::int64_t period = std::min<std::int64_t>(std::ssize(pattern), size);
  memory->write(0, period, [&](std::byte* staged) { std::memcpy(staged, pattern.data(), period); });
  memory->replicate((size - 1) % period + 1, period, ceil_div(size, period));
  return memory;
}

// A dispatch in which each workgroup takes `rounds` turns over `data`, and writes its own words of the result.
struct ProbePass {
  Program program;
  SharedMemory data;
  std::uint32_t rounds;
  std::int64_t groups;
  std::int64_t words_per_group;
  double amount_per_group;
};

Probe make_probe(Gpu& gpu, const ProbePass& pass,
                 std::function<bool(std::span<const std::uint32_t> results)> are_right) {
  gpu.pipelines().require({pass.program});
  const std::int64_t count = pass.groups * pass.words_per_group;
  const auto results = std::make_shared<DeviceMemory>(gpu, count * kWordBytes);
  results->fill(kPoison);
  const auto record = [&gpu, pass, results](std::int64_t /*pass*/) {
    const Arguments arguments{
        .x = device_address(pass.data->data()), .y = device_address(results->data()), .tokens = pass.rounds};
    gpu.dispatch(pass.program, arguments, pass.groups);
  };
  const auto verify = [count, results, are_right = std::move(are_right)] {
    std::vector<std::uint32_t> words(count);
    in_staged_parts(count, kWordBytes, *results, [&](std::int64_t first, std::int64_t part) {
      results->read(first * kWordBytes, part * kWordBytes,
                    [&](const std::byte* staged) { std::memcpy(&words[first], staged, part * kWordBytes); });
    });
    results->fill(kPoison);
    return are_right(words);
  };
  return {std::make_unique<RecordedWork>(gpu, 0, record), pass.amount_per_group * static_cast<double>(pass.groups),
          verify};
}

// Sums of integers have no rounding to allow for.
bool repeats_exactly(std::span<const std::uint32_t> results, std::span<const double> expected) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (static_cast<std::int32_t>(results[i]) != expected[i % expected.size()]) return false;
  }
  return true;
}

// Vulkan does not say how large a device is, so this grows until one pass keeps it busy for a while.
Probe compute_probe(Gpu& gpu, const Program& program) {
  constexpr std::uint32_t kRounds = 1024;
  // Half of what one round adds. Tensor cores that truncate their sums lose about a seventh of a round in all.
  constexpr double kTolerance = 0.5 / kRounds;
  const ProbeData data = probe_data(program, kRounds);
  const Format format = program.constants.weights;
  const auto are_right = [format, expected = data.expected](std::span<const std::uint32_t> words) {
    if (format == Format::int8) return repeats_exactly(words, expected);
    std::vector<float> results(words.size());
    std::memcpy(results.data(), words.data(), words.size_bytes());
    return repeats_closely(results, expected, kTolerance);
  };
  const std::int64_t bytes = data.operands.bytes();
  const SharedMemory operands = repeating_buffer(gpu, std::span(data.operands.data(), bytes), bytes);
  const std::int64_t words = std::ssize(data.expected);
  // The size doubles, so it may end at nearly twice this.
  const std::int64_t most = std::min(256 * kMiB, gpu.capabilities().max_buffer_bytes / 2) / (words * kWordBytes);
  return grown_probe(4, most, [&](std::int64_t groups) {
    return make_probe(gpu, {program, operands, kRounds, groups, words, data.flops_per_group}, are_right);
  });
}

}  // namespace

std::vector<Program> memory_probe_programs(const Capabilities& device) {
  const auto with_loads = [&](std::uint32_t loads) {
    return Program{
        Shader::read_probe,
        {.threads = std::bit_floor(std::min(256U, device.max_threads)), .lanes = device.lanes, .step = loads}};
  };
  return {with_loads(8), with_loads(2)};
}

std::vector<Program> compute_probe_programs(const Capabilities& device, Format format) {
  constexpr std::uint32_t kThreads = 128;
  if (has_block_scales(format)) format = Format::f16;
  std::vector<Program> programs;
  if (const std::optional<Matrices> matrices = device.matrices(format)) {
    programs.push_back({Shader::matrix_probe,
                        {.threads = kThreads,
                         .lanes = device.lanes,
                         .tile_tokens = 2,
                         .tile_rows = device.has_few_registers() ? 2U : 4U,
                         .matrix = matrices->widest,
                         .weights = format}});
  }
  if (format != Format::int8) format = Format::f32;
  programs.push_back({Shader::vector_probe,
                      {.threads = kThreads, .lanes = device.lanes, .tile_rows = 4, .step = 8, .weights = format}});
  return programs;
}

std::vector<ProbeOffer> memory_probes(Gpu& gpu, std::int64_t bytes) {
  constexpr std::int64_t kGroupBytes = 64 * kKiB;  // enough that adding up a workgroup's sum costs next to nothing
  const std::int64_t groups = std::min(ceil_div(bytes, kGroupBytes), gpu.capabilities().max_buffer_bytes / kGroupBytes);
  const auto pattern = std::make_shared<const ReadPattern>();
  const SharedMemory data = repeating_buffer(gpu, pattern->bytes(), groups * kGroupBytes);
  std::vector<ProbeOffer> probes;
  for (const Program& program : memory_probe_programs(gpu.capabilities())) {
    const Constants& c = program.constants;
    const auto rounds = static_cast<std::uint32_t>(kGroupBytes / 16 / c.threads / c.step);
    const ProbePass pass{program, data, rounds, groups, 1, kGroupBytes};
    const auto are_right = [pattern](auto sums) { return pattern->has_sums(sums, kGroupBytes); };
    probes.push_back({fmt::format("{} with {} loads at a time", name_of(program.shader), c.step),
                      [&gpu, pass, are_right] { return make_probe(gpu, pass, are_right); }});
  }
  return probes;
}

std::vector<ProbeOffer> compute_probes(Gpu& gpu, Format format) {
  std::vector<ProbeOffer> probes;
  for (const Program& program : compute_probe_programs(gpu.capabilities(), format)) {
    probes.push_back({fmt::format("{} in {}", name_of(program.shader), name_of(program.constants.weights)),
                      [&gpu, program] { return compute_probe(gpu, program); }});
  }
  return probes;
}

}  // namespace ffnbench::vulkan
