#pragma once

#include <span>
#include <string_view>

namespace ffnbench {

struct BuiltInScenario {
  std::string_view name;
  std::string_view toml;
};

// The files in scenarios/, embedded at build time.
std::span<const BuiltInScenario> built_in_scenarios();

}  // namespace ffnbench
