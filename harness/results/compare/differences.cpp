#include "results/compare/differences.h"

#include <fmt/format.h>

#include <map>

namespace ffnbench {
namespace {

using Facts = std::map<std::string, std::string>;

Facts facts_of(const DeviceRun& side) {
  const RunInfo& run = side.run();
  const DeviceInfo& device = *side.device;
  Facts facts = device.libraries;
  facts.insert({{"version", run.version},
                {"compiler", run.compiler},
                {"host", run.host},
                {"os", run.os},
                {"seed", fmt::to_string(run.seed)},
                {"time", fmt::format("{} s", run.time_s)},
                {"device", device.id},
                {"name", device.name}});
  if (run.commit) facts["commit"] = *run.commit;
  if (run.label) facts["label"] = *run.label;
  if (device.driver) facts["driver"] = *device.driver;
  if (device.default_threads) facts["threads"] = fmt::to_string(*device.default_threads);
  return facts;
}

std::optional<std::string> fact(const Facts& facts, const std::string& what) {
  const auto found = facts.find(what);
  return found == facts.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::vector<Difference> list_differences(const DeviceRun& base, const DeviceRun& next) {
  const Facts before = facts_of(base);
  const Facts after = facts_of(next);
  Facts either = before;
  either.insert(after.begin(), after.end());
  std::vector<Difference> differences;
  for (const auto& [what, ignored] : either) {
    Difference difference{what, fact(before, what), fact(after, what)};
    if (difference.base != difference.next) differences.push_back(std::move(difference));
  }
  return differences;
}

}  // namespace ffnbench
