#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/engine.h"
#include "support/integers.h"

namespace ffnbench {

inline constexpr std::int64_t kStagingBytes = 32 * kMiB;

// Data passes between host and device a part at a time, so that the host never holds a whole copy. This calls
// move(first, count) for each part of the items.
void in_staged_parts(std::int64_t items, std::int64_t item_bytes, const Memory& memory, const auto& move) {
  const std::int64_t at_once = memory.is_on_host() ? items : std::max<std::int64_t>(kStagingBytes / item_bytes, 1);
  for (std::int64_t first = 0; first < items; first += at_once) move(first, std::min(at_once, items - first));
}

}  // namespace ffnbench
