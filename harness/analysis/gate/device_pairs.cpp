#include "analysis/gate/device_pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench {
namespace {

// For each kind of hardware, the newest run that has it, with all the identical cards of that run.
std::vector<DeviceRun> newest_runs(const std::vector<LoadedResults>& results, std::string_view side) {
  std::vector<DeviceRun> newest;
  std::map<std::pair<std::string, std::string>, const LoadedResults*> source_of;
  for (DeviceRun& run : device_runs(results)) {
    if (source_of.try_emplace(run.hardware(), run.source).first->second == run.source) newest.push_back(std::move(run));
  }
  if (std::ranges::all_of(newest, [](const DeviceRun& run) { return run.records.empty(); })) {
    throw InputError(fmt::format("nothing to compare: {} has no results{}", side,
                                 newest.empty() ? "" : " in " + newest.front().source->path.string()));
  }
  return newest;
}

void require_complete(const DeviceRun& base) {
  if (base.run().complete) return;
  const std::optional<std::string>& parts = base.source->missing_parts;
  throw InputError(fmt::format("{}: BASE is an incomplete run, and could hide a regression in what it lacks; {}",
                               base.source->path.string(), parts ? "add " + *parts : "finish it with --resume"));
}

[[noreturn]] void refuse_hardware(const DeviceRun& base, const DeviceRun& next) {
  throw InputError(
      fmt::format("BASE ran on {} {:?} and NEW on {} {:?}; compare gates changes on one piece of hardware, and "
                  "`ffnbench show {} {}` "
                  "compares hardware",
                  base.device->backend, base.device->hardware_id, next.device->backend, next.device->hardware_id,
                  shell_word(base.source->path), shell_word(next.source->path)));
}

// If another device stands in the place of a missing one, the runs are from different machines.
void require_same_machine(const std::vector<DevicePair>& pairs, const std::vector<DeviceRun>& newcomers) {
  const bool any_match = std::ranges::any_of(pairs, [](const DevicePair& pair) { return pair.next.has_value(); });
  for (const auto& [base, next] : pairs) {
    if (!base || next) continue;
    const DeviceRun& gone = *base;
    for (const DeviceRun& newcomer : newcomers) {
      const bool replaces = newcomer.device->backend == gone.device->backend && !newcomer.device->software;
      if (replaces || !any_match) refuse_hardware(gone, newcomer);
    }
  }
}

}  // namespace

std::vector<DevicePair> pair_devices(const std::vector<LoadedResults>& base, const std::vector<LoadedResults>& next) {
  std::vector<DevicePair> pairs;
  for (DeviceRun& run : newest_runs(base, "BASE")) {
    require_complete(run);
    if (!run.records.empty()) pairs.push_back({std::move(run), std::nullopt});
  }
  std::vector<DeviceRun> unpaired = newest_runs(next, "NEW");
  for (const bool by_id_too : {true, false}) {  // the id only chooses among equal cards
    for (auto& [before, after] : pairs) {
      if (!before || after) continue;
      const DeviceRun& wanted = *before;
      const auto found = std::ranges::find_if(unpaired, [&](const DeviceRun& run) {
        return run.hardware() == wanted.hardware() && (!by_id_too || run.device->id == wanted.device->id);
      });
      if (found == unpaired.end()) continue;
      after = std::move(*found);
      unpaired.erase(found);
    }
  }
  std::erase_if(unpaired, [](const DeviceRun& run) { return run.records.empty(); });
  require_same_machine(pairs, unpaired);
  for (DeviceRun& run : unpaired) pairs.push_back({std::nullopt, std::move(run)});
  return pairs;
}

}  // namespace ffnbench
