// Compiles every shader with the one driver that the loader is given, and reads from it which of them spill. Nothing
// executes, so the GPU need not exist. scripts/test_drivers.sh runs this.
//
//   vulkan_compile_all DRIVER COPIES
//
// DRIVER is part of the name that the driver must give. COPIES is how many lanes hold each element of a weight matrix,
// which the backend finds out by running a shader, or 0 if the device has no matrices.
// With FFNBENCH_VERBOSE set, this prints every pipeline's statistics.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <span>
#include <string>

#include "support/enum_name.h"
#include "vulkan/device/logical_device.h"
#include "vulkan/device/probes.h"
#include "vulkan/kernels/candidates.h"
#include "vulkan/kernels/helper_programs.h"

namespace ffnbench::vulkan {
namespace {

// What RADV, NVK and ANV call them.
constexpr std::array kRegisterNames = {"VGPRs", "Number of GPRs", "Max live registers"};
constexpr std::array kSpillNames = {"Spilled VGPRs", "Spills to memory", "Spills", "Spill Count"};
constexpr std::array kDualIssueNames = {"VOPD"};

using Statistics = std::map<std::string, std::uint64_t>;

std::uint64_t value_of(const Statistics& statistics, std::span<const char* const> names) {
  for (const char* name : names) {
    if (statistics.contains(name)) return statistics.at(name);
  }
  throw std::runtime_error(fmt::format("the driver reports nothing like '{}'", names.front()));
}

class Compiler {
 public:
  explicit Compiler(const PhysicalDevice& physical)
      : device_(open_device(physical, /*with_statistics=*/true)), pipelines_(physical, device_) {}

  const Statistics& statistics_of(const Program& program) {
    Statistics& statistics = compiled[program];
    if (!statistics.empty()) return statistics;
    const Constants& c = program.constants;
    if (verbose_) {  // first, so that it names a shader which crashes the driver
      fmt::print(stderr, "{}, {}, {} x {} inputs:", describe(program), name_of(c.weights), c.parts, c.inputs);
    }
    const auto pipeline = pipelines_.compile(program, vk::PipelineCreateFlagBits::eCaptureStatisticsKHR);
    for (const auto& statistic : device_.getPipelineExecutableStatisticsKHR({pipeline, 0})) {
      if (statistic.format != vk::PipelineExecutableStatisticFormatKHR::eUint64) continue;
      statistics[statistic.name] = statistic.value.u64;
      if (verbose_) fmt::print(stderr, " {}={};", statistic.name.data(), statistic.value.u64);
    }
    if (verbose_) fmt::print(stderr, "\n");
    return statistics;
  }

  // Compiles them all.
  bool any_spills(const std::vector<Program>& programs) {
    std::uint64_t spills = 0;
    for (const Program& program : programs) spills += value_of(statistics_of(program), kSpillNames);
    return spills > 0;
  }

  std::map<Program, Statistics> compiled;

 private:
  vk::raii::Device device_;
  Pipelines pipelines_;
  bool verbose_ = std::getenv("FFNBENCH_VERBOSE") != nullptr;
};

using Faults = std::set<std::string>;

void check_helpers(const Case& spec, const Capabilities& device, Compiler& compiler, Faults& faults) {
  if (compiler.any_spills(helpers_of(make_plan(spec, constraints_for(spec, device)), device)))
    faults.insert(case_id(spec) + ": a helper spills");
}

// Where there are matrices, the vector shader beside them is too slow to count.
void check_case(const Case& spec, std::size_t order, const Capabilities& device, Compiler& compiler, Faults& faults) {
  check_helpers(spec, device, compiler, faults);
  const BlockShape block = block_shape(spec, device);
  const bool driver_order = order == 0 && device.has_driver_order(spec.precision);
  for (const auto& [name, shape] : {std::pair{"up", block.up}, {"down", block.down}}) {
    bool has_good_one = false;
    for (const Program& candidate : candidates_for(shape, device)) {
      const bool spills = compiler.any_spills(programs_behind(in_order(candidate, driver_order)));
      has_good_one |= !spills && uses_matrices(candidate) == device.matrices(spec.precision).has_value();
    }
    if (!has_good_one) faults.insert(fmt::format("{}: no candidate for {} is free of spills", case_id(spec), name));
  }
}

// Llama 3 8B's block in the first order of tiles, and GPT-2's in the other.
void check_cases(Precision precision, const Capabilities& device, Compiler& compiler, Faults& faults) {
  constexpr BlockType kGelu{"gelu", Activation::gelu, false};
  for (const std::int64_t batch : {1, 8, 16, 32, 64, 128, 512, 4096}) {
    check_case({4096, 14336, batch, {}, false, precision}, 0, device, compiler, faults);
    check_case({768, 3072, batch, kGelu, true, precision}, 1, device, compiler, faults);
  }
  check_helpers({4096, 14336, 1, {}, false, precision, {}, Kernel::unfused}, device, compiler, faults);
}

void check_probes(Format format, const Capabilities& device, Compiler& compiler, Faults& faults) {
  if (compiler.any_spills(memory_probe_programs(device))) faults.insert("a memory probe spills");
  if (compiler.any_spills(compute_probe_programs(device, format))) {
    faults.insert(fmt::format("a compute probe spills in {}", name_of(format)));
  }
}

// A probe that issues one multiply-add at a time, where a candidate issues two, would find half the peak.
void check_dual_issue(const Capabilities& device, Compiler& compiler, Faults& faults) {
  const bool has_dual_issue = std::ranges::any_of(compiler.compiled, [](const auto& entry) {
    return entry.second.contains(kDualIssueNames[0]) && value_of(entry.second, kDualIssueNames) > 0;
  });
  if (!has_dual_issue) return;
  const Program probe = compute_probe_programs(device, Format::f32).front();
  const std::uint64_t multiply_adds =
      std::uint64_t{8} * probe.constants.tile_rows * probe.constants.step;  // in its loop
  const std::uint64_t paired = 2 * value_of(compiler.statistics_of(probe), kDualIssueNames);
  if (paired < multiply_adds * 9 / 10) {
    faults.insert(fmt::format("the f32 probe issues only {} of its {} multiply-adds in twos", paired, multiply_adds));
  }
}

void print_summary(const Compiler& compiler) {
  struct Row {
    int pipelines = 0;
    int spilling = 0;
    std::uint64_t most_registers = 0;
  };
  std::map<Shader, Row> rows;
  for (const auto& [program, statistics] : compiler.compiled) {
    Row& row = rows[program.shader];
    ++row.pipelines;
    row.spilling += value_of(statistics, kSpillNames) > 0 ? 1 : 0;
    row.most_registers = std::max(row.most_registers, value_of(statistics, kRegisterNames));
  }
  for (const auto& [shader, row] : rows) {
    fmt::print("  {:<17}{:>4} compiled,{:>3} spill, up to {} registers\n", name_of(shader), row.pipelines, row.spilling,
               row.most_registers);
  }
}

Faults check_driver(std::string_view driver, std::uint32_t copies) {
  const auto instance = std::make_shared<const Instance>();
  const PhysicalDevice physical(instance, instance->handle.enumeratePhysicalDevices().at(0));
  const DeviceInfo info = physical.describe(0);
  const std::string found = info.driver.value_or("");
  fmt::print("{}, {}\n", info.name, found);
  if (found.find(driver) == std::string::npos) return {fmt::format("the driver is not {}", driver)};

  Compiler compiler(physical);
  Faults faults;
  Capabilities device = physical.capabilities;
  for (const auto& [format, matrices] : {std::pair{Format::f16, &device.f16}, {Format::bf16, &device.bf16}}) {
    if (!matrices->has_value()) continue;
    const MatrixShape shape = matrices->value().widest;
    compiler.statistics_of(counting_lane_elements(format, shape, device.lanes));
    matrices->value().lane_elements = copies * shape.rows * shape.depth / device.lanes;
  }
  if ((copies > 0) != device.f16.has_value()) return {"the driver's matrices are not as expected"};
  for (const Precision precision : device.precisions) {
    check_cases(precision, device, compiler, faults);
    check_probes(traits_of(precision).weights, device, compiler, faults);
  }
  check_dual_issue(device, compiler, faults);
  print_summary(compiler);
  return faults;
}

}  // namespace
}  // namespace ffnbench::vulkan

int main(int count, char** arguments) try {
  if (count != 3) throw std::runtime_error("usage: vulkan_compile_all DRIVER COPIES");
  const auto faults = ffnbench::vulkan::check_driver(arguments[1], std::stoul(arguments[2]));
  for (const std::string& fault : faults) fmt::print("FAILED: {}\n", fault);
  return faults.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "FAILED: %s\n", error.what());
  return EXIT_FAILURE;
}
