#pragma once

#include <cstdint>
#include <vector>

#include "support/random_bits.h"

namespace ffnbench {

// `count` of the numbers below `size`: the first, the last, and one from each equal stretch between, so that no part
// goes unchecked.
inline std::vector<std::int64_t> pick_evenly(std::int64_t size, std::int64_t count, std::uint64_t seed) {
  std::vector<std::int64_t> picked(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t first = i * size / count;
    const std::int64_t length = (i + 1) * size / count - first;
    picked[i] = first + static_cast<std::int64_t>(random_bits(~seed, i) % static_cast<std::uint64_t>(length));
  }
  picked.front() = 0;
  picked.back() = size - 1;
  return picked;
}

}  // namespace ffnbench
