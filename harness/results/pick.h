#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace ffnbench {

// The option that tuning chose for one knob. The name finds it in a build that numbers its options differently.
struct Pick {
  std::size_t index = 0;
  std::string option{};

  bool operator==(const Pick&) const = default;
};

// One for each knob; empty until the case has been tuned.
using Picks = std::optional<std::vector<Pick>>;

}  // namespace ffnbench
