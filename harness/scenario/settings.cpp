#include "scenario/settings.h"

#include <fmt/format.h>

#include "support/input_error.h"

namespace ffnbench {

void Setting::refuse(std::string_view problem) const { throw InputError(fmt::format("{}: {}", origin, problem)); }

const Setting* Settings::find(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? nullptr : &found->second;
}

Settings Settings::over(Settings defaults) const {
  for (const auto& [key, setting] : values_) defaults.set(key, setting);
  return defaults;
}

}  // namespace ffnbench
