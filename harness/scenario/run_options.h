#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "scenario/settings.h"
#include "support/shard.h"

namespace ffnbench {

inline constexpr int kMaxRounds = 1000;

// What becomes of results that exist under the output's name.
enum class IfTaken { refuse, overwrite, resume };

// The settings that hold for a whole run.
struct RunOptions {
  std::optional<std::string> output;
  IfTaken if_taken = IfTaken::refuse;
  std::optional<Shard> shard;
  double time_s = 0.3;
  int rounds = 1;
  std::uint64_t seed = 1;
  std::optional<std::string> label;
  std::optional<double> timeout_s;
  std::optional<std::string> dump;
};

RunOptions parse_run_options(const Settings& settings);  // throws InputError

}  // namespace ffnbench
