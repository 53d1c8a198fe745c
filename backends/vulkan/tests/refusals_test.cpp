// A shader that the driver refuses costs only the candidates that need it.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "backend/executor.h"
#include "backend/progress.h"
#include "verify/answer_key.h"
#include "vulkan/engine.h"
#include "vulkan/kernels/helper_programs.h"
#include "vulkan/tests/devices.h"
#include "vulkan/tests/watched_driver.h"

namespace ffnbench::vulkan {
namespace {

class Compiling : public WatchedDriver {
 protected:
  void build(const Case& spec) {
    operands_ = std::make_unique<Operands>(make_operands(spec, 1));
    key_ = std::make_unique<AnswerKey>(spec, *operands_, 1);
    offer = make_offer(*make_engine(gpu(), spec), spec);
    block = make_block(make_engine(gpu(), spec), spec, *operands_, 1);
  }

  std::string fault() const {
    block->poison();
    block->run(0, 1);
    return key_->check(block->read(), 0).fault;
  }

  Choice last_choice() const {
    Choice choice;
    for (const Knob& knob : offer.knobs) choice.push_back(knob.options.size() - 1);
    return choice;
  }

  void TearDown() override { on_progress({}); }

 private:
  std::unique_ptr<Operands> operands_;
  std::unique_ptr<AnswerKey> key_;

 protected:
  Offer offer;
  std::unique_ptr<Block> block;
};

// Unfused and in int8, it has every helper that does not depend on the candidate.
const Case kWithHelpers{100, 100, 1, {}, true, Precision::int8, {}, Kernel::unfused};

TEST_F(Compiling, BuildingCompilesNothingAndChoosingAllThatAPassNeeds) {
  build(kWithHelpers);
  EXPECT_EQ(driver.compiled, 0);
  block->choose(last_choice());
  driver.refuses = [](Shader, const Constants&) { return true; };
  EXPECT_EQ(fault(), "");
}

TEST_F(Compiling, PreparingCompilesEveryCandidateAndReportsEach) {
  build(kWithHelpers);
  std::int64_t reports = 0;
  on_progress([&] { ++reports; });
  block->prepare_candidates();
  EXPECT_EQ(reports, driver.compiled);
  driver.refuses = [](Shader, const Constants&) { return true; };
  for (std::size_t knob = 0; knob < offer.knobs.size(); ++knob) {
    for (Choice choice(offer.knobs.size()); choice[knob] < offer.knobs[knob].options.size(); ++choice[knob]) {
      EXPECT_NO_THROW(block->choose(choice));
    }
  }
}

TEST_F(Compiling, ARefusedCandidateFailsAndTheOthersRun) {
  build({100, 100, 1});
  driver.refuses = [](Shader, const Constants& constants) { return constants.tile_rows == 8; };
  block->prepare_candidates();
  ASSERT_TRUE(offer.knobs.at(1).options.front().starts_with("vector_streaming 1x8 "));
  EXPECT_THROW(block->choose(Choice(offer.knobs.size())), KernelFailure);
  block->choose(last_choice());
  EXPECT_EQ(fault(), "");
}

TEST_F(Compiling, ARefusedHelperIsAKernelFailure) {
  build(kWithHelpers);
  driver.refuses = [](Shader shader, const Constants&) { return shader == Shader::quantise; };
  EXPECT_THROW(block->choose(last_choice()), KernelFailure);
}

TEST_F(Compiling, VectorShadersRunWhereEveryMatrixShaderIsRefused) {
  driver.refuses = [](Shader shader, const Constants&) { return name_of(shader).starts_with("matrix"); };
  build({100, 100, 1, {}, true, Precision::f16});
  EXPECT_EQ(offer.knobs.front().options, std::vector<std::string>{"plain"});
  block->choose(last_choice());
  EXPECT_EQ(fault(), "");
}

TEST_F(Compiling, LaneElementsAreCountedOnce) {
  const bool has_matrices = gpu().capabilities().f16.has_value();
  for (const Format format : {Format::f16, Format::f16, Format::q4_0}) {
    gpu().capabilities_for(format);
  }
  EXPECT_EQ(std::ssize(driver.dispatched), has_matrices ? 1 : 0);
}

TEST(Cache, IsSavedWithoutPreparing) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(testing::TempDir()) / ("ffnbench-cache-" + std::to_string(getpid()));
  const char* set = std::getenv("XDG_CACHE_HOME");
  const std::string before = set != nullptr ? set : "";
  setenv("XDG_CACHE_HOME", folder.c_str(), 1);
  std::optional<Gpu> gpu;
  open_first(gpu);
  setenv("XDG_CACHE_HOME", before.c_str(), 1);
  if (!gpu) return;
  gpu->pipelines().require({helper_for(Elementwise{}, gpu->capabilities())});
  EXPECT_TRUE(fs::exists(folder / "ffnbench") && !fs::is_empty(folder / "ffnbench"));
  gpu.reset();
  fs::remove_all(folder);
}

}  // namespace
}  // namespace ffnbench::vulkan
