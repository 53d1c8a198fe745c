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

// The text of scenarios/models/NAME.toml, likewise.
std::string_view built_in_model_table(std::string_view name);

}  // namespace ffnbench
