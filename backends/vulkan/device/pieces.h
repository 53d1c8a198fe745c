#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "backend/backend.h"

namespace ffnbench::vulkan {

// How many workgroups of a long dispatch go in one submission, given the last one's time for each of its workgroups.
// A submission may overrun kLongestSubmissionSeconds to keep a large GPU filled, but stays far from the two seconds
// after which a driver resets the device.
constexpr std::int64_t groups_in_piece(std::optional<double> group_seconds) {
  constexpr std::int64_t kTrialGroups = 16;
  constexpr double kFillingGroups = 256;
  constexpr double kLongestFillingSeconds = 0.5;
  if (!group_seconds) return kTrialGroups;
  const double rate = 1 / std::max(*group_seconds, 1e-9);  // a coarse clock may have read zero
  const double filling = std::min(kFillingGroups, rate * kLongestFillingSeconds);
  return static_cast<std::int64_t>(std::max({rate * kLongestSubmissionSeconds, filling, 1.0}));
}

}  // namespace ffnbench::vulkan
