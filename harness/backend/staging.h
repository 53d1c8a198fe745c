#pragma once

#include <algorithm>
#include <cstdint>

#include "support/integers.h"

// Data passes between host and device through a small buffer, so that the host never holds a whole copy.
namespace ffnbench {

constexpr std::int64_t staged_at_once(std::int64_t items, std::int64_t item_bytes) {
  return std::clamp<std::int64_t>(32 * kMiB / item_bytes, 1, items);
}

// Calls move(first, count) for each part of the items that fits that buffer.
void in_staged_parts(std::int64_t items, std::int64_t item_bytes, const auto& move) {
  const std::int64_t at_once = staged_at_once(items, item_bytes);
  for (std::int64_t first = 0; first < items; first += at_once) move(first, std::min(at_once, items - first));
}

}  // namespace ffnbench
