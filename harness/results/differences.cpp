#include "results/differences.h"

#include <fmt/format.h>

namespace ffnbench {
namespace {

Facts facts_of(const RunInfo& run) {
  Facts facts = {{"version", run.version},
                 {"compiler", run.compiler},
                 {"seed", fmt::to_string(run.seed)},
                 {"time", fmt::format("{} s", run.time_s)}};
  if (run.commit) facts["commit"] = *run.commit;
  if (run.label) facts["label"] = *run.label;
  return facts;
}

Facts facts_of(const DeviceInfo& device) {
  Facts facts = device.libraries;
  facts["name"] = device.name;
  if (device.driver) facts["driver"] = *device.driver;
  if (device.default_threads) facts["threads"] = fmt::to_string(*device.default_threads);
  return facts;
}

Facts facts_of(const DeviceRun& side) {
  Facts facts = facts_of(side.run());
  facts.merge(facts_of(*side.device));
  facts.insert({{"host", side.run().host}, {"os", side.run().os}, {"device", side.device->id}});
  return facts;
}

std::optional<std::string> fact(const Facts& facts, const std::string& what) {
  const auto found = facts.find(what);
  return found == facts.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Facts conditions_of(const ResultFile& file) {
  Facts facts = facts_of(file.run);
  facts["rounds"] = fmt::to_string(file.run.rounds.value_or(1));
  if (file.run.shard) facts["sweep"] = fmt::format("{} in {} parts", file.run.shard->sweep, file.run.shard->count);
  for (const MeasuredDevice& device : file.devices) {
    facts["device " + device.info.id] = device.info.hardware_id;
    for (const auto& [what, value] : facts_of(device.info)) facts[device.info.id + ' ' + what] = value;
  }
  return facts;
}

std::vector<Difference> list_differences(const DeviceRun& base, const DeviceRun& next) {
  return list_differences(facts_of(base), facts_of(next));
}

std::vector<Difference> list_differences(const Facts& before, const Facts& after) {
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
