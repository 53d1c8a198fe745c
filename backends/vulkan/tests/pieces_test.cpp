// A long pass goes to the device in short submissions.

#include "vulkan/device/pieces.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

#include "backend/progress.h"
#include "vulkan/device/recorded_work.h"
#include "vulkan/kernels/helper_programs.h"
#include "vulkan/kernels/shapes.h"
#include "vulkan/tests/watched_driver.h"

namespace ffnbench::vulkan {
namespace {

TEST(Pieces, LastATenthOfASecondOnAFastDevice) {
  EXPECT_NEAR(groups_in_piece(1e-5), 10'000, 1);
  EXPECT_GT(groups_in_piece(0), 1'000'000);
}

TEST(Pieces, RunLongerToFillADevice) { EXPECT_EQ(groups_in_piece(1e-3), 256); }

TEST(Pieces, StayFarFromADriversResetOnASlowDevice) {
  for (const double group_seconds : {0.002, 0.01, 0.1, 0.5}) {
    EXPECT_LE(static_cast<double>(groups_in_piece(group_seconds)) * group_seconds, 0.5) << group_seconds;
  }
  EXPECT_EQ(groups_in_piece(3), 1);
}

// Until a piece fills the device, it takes as long as one workgroup does.
TEST(Pieces, GrowFromTheTrialUntilALargeDeviceIsFull) {
  constexpr std::int64_t kAtOnce = 264;
  constexpr double kWaveSeconds = 0.004;
  std::int64_t groups = groups_in_piece(std::nullopt);
  EXPECT_LE(groups, 16);
  for (int piece = 0; piece < 3; ++piece) {
    const std::int64_t waves = (groups + kAtOnce - 1) / kAtOnce;
    groups = groups_in_piece(static_cast<double>(waves) * kWaveSeconds / static_cast<double>(groups));
  }
  EXPECT_GE(groups, 20 * kAtOnce);
}

using LongPass = WatchedDriver;

TEST_F(LongPass, GoesInPiecesThatEachReportProgress) {
  constexpr std::int64_t kTokens = 5000;
  const Buffer values = gpu().allocate(kTokens * kWidthMultiple * 4, Residence::host);
  const std::span floats(reinterpret_cast<float*>(values.mapped()), kTokens * kWidthMultiple);
  std::ranges::fill(floats, 3.0F);
  const Program squaring =
      helper_for(Elementwise{Activation::relu2, Activation::relu2, {}, {}, {}}, gpu().capabilities());
  RecordedWork work(gpu(), 1e15, [&](std::int64_t /*pass*/) {
    gpu().dispatch(squaring,
                   {.x = values.address(), .y = values.address(), .tokens = kTokens, .stride = kWidthMultiple},
                   kTokens * kWidthMultiple / 4 / squaring.constants.threads);
  });
  std::int64_t reports = 0;
  on_progress([&] { ++reports; });
  EXPECT_GT(work.run(0, 1).device_seconds, 0);
  on_progress({});
  EXPECT_EQ(std::ranges::count(floats, 9.0F), std::ssize(floats));  // each exactly once
  ASSERT_GT(driver.dispatched.size(), 1U);
  EXPECT_EQ(driver.dispatched.front(), groups_in_piece(std::nullopt));
  EXPECT_GE(driver.submitted, std::ssize(driver.dispatched));
  EXPECT_EQ(reports, driver.submitted + driver.compiled);
}

}  // namespace
}  // namespace ffnbench::vulkan
