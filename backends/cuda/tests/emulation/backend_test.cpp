// The real backend on machines of several kinds, and with bugs planted in it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "cuda/tests/emulation/machine.h"
#include "tests/every_candidate.h"
#include "worker/measure_case.h"
#include "worker/measure_ceiling.h"

namespace ffnbench::emulation {
namespace {

enum CardIndex { kT4, kA100, kRtx4090, kH100, kRtx5090 };

const Case kCase{67, 131, 3, {}, true, Precision::f16};

class Backend : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    machine() = {};
    unusable_devices.clear();
  }

  static std::unique_ptr<Device> card(CardIndex index) { return std::move(open_devices().at(index)); }

  // For a death test: runs our own first kernels, and says what is wrong with them.
  [[noreturn]] static void run_with(Sabotage sabotage, const Case& spec = kCase,
                                    Sabotage while_building = Sabotage::none) {
    try {
      machine().sabotage = while_building;
      const auto device = card(kH100);
      const Operands operands = make_operands(spec, 1);
      const auto block = device->build(spec, operands, kCheckedCopies);
      machine().sabotage = sabotage;
      block->choose(Choice(2));
      verify_passes(*block, AnswerKey(spec, operands, 1));
      std::_Exit(0);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      std::_Exit(1);
    }
  }
};

TEST_F(Backend, PassesWithoutSabotage) { EXPECT_EXIT(run_with(Sabotage::none), testing::ExitedWithCode(0), ""); }

TEST_F(Backend, FailsWithoutItsBarriers) { EXPECT_DEATH(run_with(Sabotage::no_barriers), "is not finite"); }

TEST_F(Backend, FailsIfAKernelThatStartsEarlyDoesNotWait) {
  EXPECT_DEATH(run_with(Sabotage::no_waits), "is not finite");
}

// The buffer for the tokens' codes, which a kernel fills to its end, is allocated with the choice.
TEST_F(Backend, FailsOnAStoreOutOfBounds) {
  EXPECT_DEATH(run_with(Sabotage::short_allocations, {64, 64, 8, {}, false, Precision::int8}),
               "a store out of bounds|WRITE of size");
}

TEST_F(Backend, FailsOnAMisalignedOperand) {
  EXPECT_DEATH(run_with(Sabotage::none, kCase, Sabotage::shifted_allocations), "misaligned address");
}

// cuBLASLt's first kernel asks to start early everywhere, and ours only in mid-pass.
TEST_F(Backend, LetsNoKernelOverlapThePassBefore) {
  machine().milliseconds_per_launch = 0.01F;
  const auto device = card(kH100);
  for (const Kernel kernel : {Kernel::best, Kernel::library}) {
    const Case spec{32, 32, 1, {"relu", Activation::relu, false}, false, Precision::f16, {}, kernel};
    const auto block = device->build(spec, make_operands(spec, 1), 2);
    block->choose(Choice(2));
    block->run(0, 1);
    block->run(0, 8);
    EXPECT_EQ(machine().early_starts, 8);  // each pass's down projection
  }
}

TEST_F(Backend, ReplaysTrainingFromGraphsOfSeveralPasses) {
  machine().milliseconds_per_launch = 0.01F;
  expect_every_candidate_right(*card(kH100), {67, 131, 3, {}, true, Precision::bf16, Pass::train});
}

TEST_F(Backend, RunsAVeryLargeBatchInSlices) {
  for (const Precision precision : {Precision::f16, Precision::int8}) {
    const Case spec{3, 5, 65'539, {"gelu", Activation::gelu, false}, true, precision, {}, Kernel::library};
    const auto device = card(kA100);
    const Operands operands = make_operands(spec, 1);
    const auto block = device->build(spec, operands, 1);
    block->choose(Choice(2));
    block->run(0, 1);
    EXPECT_EQ(AnswerKey(spec, operands, 1).check(block->read(), 0).fault, "");
  }
}

TEST_F(Backend, RunsOnTheOldestDriverOfItsMajorVersion) {
  machine().driver = CUDART_VERSION / 1000 * 1000;
  machine().cublas_versions = {CUDART_VERSION / 1000};
  expect_every_candidate_right(*card(kH100), kCase);
  machine().driver = 11080;
  EXPECT_THROW(open_devices(), std::runtime_error);
}

TEST_F(Backend, TakesTheNewestLibraryThatTheDriverRuns) {
  if (CUDART_VERSION >= 13000) GTEST_SKIP() << "this toolkit's runtime needs a driver for CUDA 13";
  const auto version_with = [](int driver, std::set<int> installed) {
    machine().driver = driver;
    machine().cublas_versions = std::move(installed);
    return card(kA100)->info().libraries["cuBLASLt"];
  };
  EXPECT_EQ(version_with(13000, {12, 13}), "13.8.0");
  EXPECT_EQ(version_with(13000, {12}), "12.8.0");
  EXPECT_EQ(version_with(12040, {12, 13}), "12.8.0");
  EXPECT_EQ(version_with(12040, {13}), "");
  EXPECT_NE(unusable_devices["cuBLASLt"].find("version 13 needs a newer driver"), std::string::npos);
}

TEST_F(Backend, LeavesOutALibraryThatIsOlderThanACard) {
  machine().cublas_minor = 6;
  EXPECT_EQ(card(kRtx5090)->info().libraries["cuBLASLt"], "");
  EXPECT_NE(unusable_devices["cuBLASLt"].find("12.8 or later"), std::string::npos);
}

TEST_F(Backend, RunsItsOwnKernelsWithoutTheLibrary) {
  machine().cublas_versions = {};
  const auto device = card(kH100);
  for (const std::int64_t batch : {3, 70}) {
    for (const Precision precision : {Precision::bf16, Precision::int8, Precision::q4_0}) {
      expect_every_candidate_right(*device, {67, 131, batch, {}, true, precision});
    }
  }
  EXPECT_EQ(check_probes(*device, {.precision = Precision::int8}, Limit::compute).passed.size(), 2U);
  EXPECT_THROW(device->offer({.kernel = Kernel::library}), Unsupported);
  EXPECT_THROW(device->offer({.pass = Pass::train}), Unsupported);
  EXPECT_THROW(card(kT4)->offer(kCase), Unsupported);
}

TEST_F(Backend, ProbesTheFastestInstructionOfEachCard) {
  const auto probes = [](CardIndex index, Precision precision) {
    return check_probes(*card(index), {.precision = precision}, Limit::compute).passed;
  };
  using Names = std::vector<std::string>;
  EXPECT_EQ(probes(kH100, Precision::int8),
            (Names{"the int8 mma probe", "the int8 wgmma probe", "cuBLASLt's int8 product"}));
  EXPECT_EQ(probes(kRtx5090, Precision::fp8),
            (Names{"the fp8 mma probe", "the fp8 block-scaled mma probe", "cuBLASLt's fp8 product"}));
}

TEST_F(Backend, FlagsABusyOrThrottledCard) {
  const auto warnings = [] {
    Case spec = kCase;
    spec.cache = Cache::warm;
    std::vector<Warning> all = measure_case(*card(kRtx4090), spec, {.time_s = 0.001}).warnings;
    std::erase(all, read_warning("this build is not optimised"));
    return all;
  };
  machine().other_processes = {{1, 0}};
  EXPECT_EQ(warnings(), std::vector<Warning>());
  machine().other_processes = {{1, 0}, {2, 45}};
  machine().throttle_reasons = 0x04;
  EXPECT_EQ(warnings(), (std::vector{read_warning("throttled: its power limit held the GPU at 1400 MHz, at 60 °C"),
                                     make_warning(WarningKind::busy)}));
  EXPECT_EQ(card(kH100)->info().hardware_id, "10de:2330");
}

}  // namespace
}  // namespace ffnbench::emulation
