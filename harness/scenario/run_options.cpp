#include "scenario/run_options.h"

#include <fmt/format.h>

#include <limits>

#include "scenario/axes.h"
#include "scenario/numbers.h"
#include "support/home.h"
#include "support/text.h"

namespace ffnbench {
namespace {

Shard parse_shard(const Setting& setting) {
  const Setting where{setting.text, fmt::format("{}: in \"{}\"", setting.origin, setting.text)};
  const std::vector<std::string_view> numbers = split(setting.text, '/');
  if (numbers.size() != 2) where.refuse("write the part and the number of parts, as in 1/4");
  const std::uint64_t count = parse_whole(numbers[1], where, 1, kMaxShards);
  return {static_cast<int>(parse_whole(numbers[0], where, 1, count)), static_cast<int>(count)};
}

IfTaken parse_if_taken(const Settings& settings) {
  const bool overwrite = parse_switch(settings, "overwrite");
  if (!parse_switch(settings, "resume")) return overwrite ? IfTaken::overwrite : IfTaken::refuse;
  if (const Setting* conflicting = settings.find(overwrite ? "overwrite" : "dump")) {
    conflicting->refuse(fmt::format("does not go with resuming ({}); leave one out", settings.find("resume")->origin));
  }
  return IfTaken::resume;
}

}  // namespace

RunOptions parse_run_options(const Settings& settings) {
  const auto path = [&](std::string_view key) -> std::optional<std::string> {
    const Setting* setting = settings.find(key);
    if (setting == nullptr) return std::nullopt;
    if (setting->text.empty()) setting->refuse("the path is empty; give one, or leave the option out");
    return expand_home(setting->text);
  };
  RunOptions options;
  options.output = path("output");
  options.dump = path("dump");
  options.if_taken = parse_if_taken(settings);
  if (const Setting* shard = settings.find("shard")) options.shard = parse_shard(*shard);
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
