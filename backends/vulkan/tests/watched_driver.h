#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {

// What a test may do to the calls on their way to the driver, and what it saw of them.
struct Interference {
  std::function<bool(Shader, const Constants&)> refuses{};  // to compile
  std::function<void(Arguments&)> alters_arguments{};
  std::uint32_t groups_dropped = 0;  // from the end of each dispatch

  std::int64_t compiled = 0;
  std::int64_t submitted = 0;
  std::vector<std::uint32_t> dispatched{};  // the groups of each
};

// The first device, behind a driver that can be made to misbehave.
class WatchedDriver : public testing::Test {
 protected:
  void SetUp() override;
  Gpu& gpu() { return gpu_.value(); }  // NOLINT(bugprone-unchecked-optional-access): a test is skipped without it

 private:
  std::optional<Gpu> gpu_;
};

inline Interference driver;  // reset for each test

}  // namespace ffnbench::vulkan
