// A probe's result takes all the work that the probe counts.

#include "vulkan/device/probes.h"

#include <gtest/gtest.h>

#include "support/integers.h"
#include "vulkan/tests/watched_driver.h"

namespace ffnbench::vulkan {
namespace {

class Probes : public WatchedDriver {
 protected:
  // `rounds_per_turn` is how many rounds one turn of the shader's loop takes.
  static void expect_only_whole_work_verifies(const ProbeOffer& offer, std::uint32_t rounds_per_turn) {
    SCOPED_TRACE(offer.name);
    const Probe probe = offer.make();
    const auto verifies = [&](const Interference& interference) {
      driver = interference;
      probe.work->run(0, 1);
      driver = {};
      return probe.verify();
    };
    EXPECT_TRUE(verifies({}));
    EXPECT_FALSE(probe.verify()) << "a result counts twice";
    EXPECT_FALSE(verifies({.groups_dropped = 1}));
    EXPECT_FALSE(verifies({.alters_arguments = [&](Arguments& arguments) { arguments.tokens -= rounds_per_turn; }}));
    EXPECT_TRUE(verifies({}));
  }
};

TEST_F(Probes, OfMemoryFailIfTheySkipAWorkgroupOrARound) {
  const std::vector<ProbeOffer> probes = memory_probes(gpu(), 3 * kMiB);  // past the pattern's period
  ASSERT_FALSE(probes.empty());
  for (const ProbeOffer& probe : probes) expect_only_whole_work_verifies(probe, 1);
}

TEST_F(Probes, OfArithmeticFailIfTheySkipAWorkgroupOrARound) {
  for (const Format format : {Format::f16, Format::int8}) {
    const std::vector<Program> programs = compute_probe_programs(gpu().capabilities(), format);
    const std::vector<ProbeOffer> probes = compute_probes(gpu(), format);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      const auto& [shader, constants] = programs[i];
      expect_only_whole_work_verifies(probes.at(i), shader == Shader::vector_probe ? constants.step : 1);
    }
  }
}

}  // namespace
}  // namespace ffnbench::vulkan
