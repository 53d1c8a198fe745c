// Runs the tilings that are meant for GPUs on whatever device is here. Lavapipe takes up to half a minute to compile
// one, so each runs once, in f16. Other formats and split inputs, whose code no tiling changes, run in the smallest.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "backend/executor.h"
#include "verify/answer_key.h"
#include "vulkan/engine.h"
#include "vulkan/tests/devices.h"

namespace ffnbench::vulkan {
namespace {

using Names = std::set<std::string>;

constexpr std::size_t kUp = 1;  // knobs
constexpr std::size_t kDown = 2;

// The vector tilings are left to the conformance suite, and to the last test here.
bool is_worth_running(const std::string& option, Precision precision) {
  const auto has = [&](const char* part) { return option.find(part) != std::string::npos; };
  if (has("vector") || has("unpacked")) return false;  // after unpacking, the product is that of f16
  const bool is_smallest = has(" 8x16x") || has(" 32x128x32 ") || has(" 16x64x32 ");
  return is_smallest || (precision == Precision::f16 && !has("split"));
}

// Gives each projection its next candidate that has not run, until neither has one.
void run_new_candidates(Gpu& gpu, const Case& spec, const std::function<bool(const std::string&)>& is_new) {
  SCOPED_TRACE(case_id(spec));
  const Offer offer = make_offer(*make_engine(gpu, spec), spec);
  const Operands operands = make_operands(spec, 1);
  const AnswerKey key(spec, operands, 1);
  const std::unique_ptr<Block> block = make_block(make_engine(gpu, spec), spec, operands, 1);
  // The last options are vector shaders, which are quick to compile.
  Choice choice = {0, offer.knobs[kUp].options.size() - 1, offer.knobs[kDown].options.size() - 1};
  while (true) {
    bool advanced = false;
    for (const std::size_t knob : {kUp, kDown}) {
      const std::vector<std::string>& options = offer.knobs[knob].options;
      const auto next = std::ranges::find_if(options, is_new);
      if (next == options.end()) continue;
      choice[knob] = next - options.begin();
      advanced = true;
    }
    if (!advanced) return;
    block->choose(choice);
    block->poison();
    block->run(0, 1);
    EXPECT_EQ(key.check(block->read(), 0).fault, "") << block->info().implementation;
  }
}

// All that a large block is offered at any batch.
Names on_offer(Gpu& gpu, Precision precision) {
  Names names;
  for (std::int64_t batch = 1; batch <= 4096; batch *= 2) {
    const std::vector<Knob> knobs = make_engine(gpu, {4096, 14336, batch, {}, false, precision})->knobs();
    for (const std::size_t knob : {kUp, kDown}) {
      for (const std::string& option : knobs[knob].options) {
        if (is_worth_running(option, precision)) names.insert(option);
      }
    }
  }
  return names;
}

class Tilings : public testing::TestWithParam<std::tuple<std::uint32_t, Precision>> {};

TEST_P(Tilings, ForHardware) {
  const auto [registers, precision] = GetParam();
  std::optional<Gpu> gpu;
  open_first(gpu, [&](PhysicalDevice& physical) {
    physical.capabilities.software = false;
    physical.capabilities.registers = registers;
  });
  if (!gpu) return;
  Names run;
  const auto is_new = [&](const std::string& option) {
    return is_worth_running(option, precision) && run.insert(option).second;
  };
  // Wide enough for 16 subgroups to share the inputs, and with ragged tokens.
  for (const std::int64_t batch : {3, 11, 70})
    run_new_candidates(*gpu, {1000, 1020, batch, {}, true, precision}, is_new);
  for (const std::string& name : on_offer(*gpu, precision)) EXPECT_TRUE(run.contains(name)) << name << " did not run";
}

INSTANTIATE_TEST_SUITE_P(, Tilings,
                         testing::Combine(testing::Values(256U, 128U),
                                          testing::Values(Precision::f16, Precision::int8, Precision::q8_0,
                                                          Precision::q4_0)),
                         [](const auto& test) {
                           return std::string(name_of(std::get<1>(test.param))) + "_with_" +
                                  std::to_string(std::get<0>(test.param)) + "_registers";
                         });

TEST(VectorTilings, ForFewRegisters) {
  expect_right({{1000, 1000, 2, {}, true, Precision::f32},
                {1000, 130, 7, {}, true, Precision::q4_0},
                {130, 130, 40, {}, true, Precision::int8}},
               [](Capabilities& device) {
                 device.software = false;
                 device.registers = 128;
                 device.f16 = device.int8 = std::nullopt;
               });
}

}  // namespace
}  // namespace ffnbench::vulkan
