#include "scenario/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <vector>

#include "spec/case.h"
#include "support/enum_name.h"
#include "support/input_error.h"

namespace ffnbench {
namespace {

std::string list_precisions() {
  std::vector<std::string> names;
  for (const auto& [precision, name] : magic_enum::enum_entries<Precision>()) {
    names.push_back(fmt::format("{}{}", name, precision == Case().precision ? " (default)" : ""));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

std::span<const Key> all_keys() {
  static const std::string precisions = list_precisions();
  static const auto keys = std::to_array<Key>({
      {"d", Scope::axis, "LIST", "Model width (default 1024)"},
      {"hidden", Scope::axis, "LIST", "Hidden width: a number or a multiple of d (default 4d plain, 8/3d gated)"},
      {"batch", Scope::axis, "LIST", "Tokens in one pass (default 1,64)"},
      {"block", Scope::axis, "LIST", "swiglu (default), gelu, geglu, relu, and so on, or all"},
      {"bias", Scope::axis, "LIST", "yes, no (default yes plain, no gated)"},
      {"precision", Scope::axis, "LIST", precisions},
      {"device", Scope::axis, "LIST", "A device or backend from `ffnbench devices`, or all (default)"},
      {"kernel", Scope::axis, "LIST", "best (default), library, unfused"},
      {"cache", Scope::axis, "LIST", "cold (default): weights come from memory; warm: one copy, reused"},
      {"threads", Scope::axis, "LIST", "CPU threads (default: the fastest physical cores that may be used)"},
      {"pass", Scope::axis, "LIST", "forward (default), or train: forward and backward"},
      {"model", Scope::axis, "LIST", "A name from `ffnbench models`, or a config.json: sets d, hidden, block and bias"},
      {"match-budget", Scope::sweep, "", "Read --hidden as the plain width, and give gated blocks two thirds of it"},
      {"multiple-of", Scope::sweep, "N", "Round every derived width up to a multiple of N"},
      {"output", Scope::run, "NAME", "Write NAME.json and NAME.csv (default results/<host>-<time>)"},
      {"overwrite", Scope::run, "", "Replace results that exist under that name"},
      {"resume", Scope::run, "", "Continue the results under that name: run what is missing, then what failed"},
      {"shard", Scope::run, "I/N", "Take part I of N, counted from 1; the parts are of about equal work"},
      {"time", Scope::run, "SECONDS", "Timed work for each case in each round (default 0.3)"},
      {"rounds", Scope::run, "N", "Measure every case N times, each time in a fresh process (default 1)"},
      {"seed", Scope::run, "N", "Seed of the operands and of the order of cases (default 1)"},
      {"label", Scope::run, "TEXT", "A note to keep in every record"},
      {"timeout", Scope::run, "SECONDS", "Deadline for each case (default: none while it makes progress)"},
      {"dump", Scope::run, "DIR", "Save the operands and output of a single case as .npy files"},
  });
  return keys;
}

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
