#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/settings.h"

namespace ffnbench {

struct Scenario {
  Settings shared;               // the keys above the first [[sweep]]
  std::vector<Settings> sweeps;  // may be empty
};

// These throw InputError. `source` names the text in messages.
Scenario parse_scenario(std::string_view toml, std::string_view source);
Scenario load_scenario(const std::string& name_or_path);

}  // namespace ffnbench
