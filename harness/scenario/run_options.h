#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "scenario/settings.h"

namespace ffnbench {

inline constexpr int kMaxRounds = 1000;

// The settings that hold for a whole run.
struct RunOptions {
  std::optional<std::string> output;
  bool overwrite = false;
  double time_s = 0.3;
  int rounds = 1;
  std::uint64_t seed = 1;
  std::optional<std::string> label;
  std::optional<double> timeout_s;
  std::optional<std::string> dump;
};

RunOptions parse_run_options(const Settings& settings);  // throws InputError

}  // namespace ffnbench
