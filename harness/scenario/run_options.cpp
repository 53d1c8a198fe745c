#include "scenario/run_options.h"

#include <cstdlib>
#include <limits>

#include "scenario/axes.h"
#include "scenario/numbers.h"

namespace ffnbench {

RunOptions parse_run_options(const Settings& settings) {
  const auto path = [&](std::string_view key) -> std::optional<std::string> {
    const Setting* setting = settings.find(key);
    if (setting == nullptr) return std::nullopt;
    if (setting->text.empty()) setting->refuse("the path is empty; give one, or leave the option out");
    const char* home = std::getenv("HOME");  // no shell has seen a path in a scenario, or after `--output=`
    if (home != nullptr && (setting->text + '/').starts_with("~/"))
      return home + (setting->text == "~" ? "/" : setting->text.substr(1));
    return setting->text;
  };
  RunOptions options;
  options.output = path("output");
  options.dump = path("dump");
  options.overwrite = parse_switch(settings, "overwrite");
  if (const Setting* time = settings.find("time")) options.time_s = parse_seconds(*time);
  if (const Setting* rounds = settings.find("rounds")) {
    options.rounds = static_cast<int>(parse_whole(rounds->text, *rounds, 1, kMaxRounds));
  }
  if (const Setting* timeout = settings.find("timeout")) options.timeout_s = parse_seconds(*timeout);
  if (const Setting* label = settings.find("label"); label != nullptr && !label->text.empty()) {
    options.label = label->text;
  }
  if (const Setting* seed = settings.find("seed")) {
    options.seed = parse_whole(seed->text, *seed, 0, std::numeric_limits<std::uint64_t>::max());
  }
  return options;
}

}  // namespace ffnbench
