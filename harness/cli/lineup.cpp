#include "cli/lineup.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "support/input_error.h"

namespace ffnbench::cli {
namespace {

auto identity(const LoadedResults& source, const MeasuredDevice& device) {
  const RunInfo& run = source.file.run;
  const DeviceInfo& info = device.info;
  return std::tie(run.host, run.label, run.commit, info.id, info.hardware_id, info.default_threads, info.driver,
                  info.libraries);
}

}  // namespace

std::vector<Contender> line_up(const std::vector<LoadedResults>& results) {
  std::vector<Contender> contenders;
  std::vector<std::set<std::string_view>> cases;  // of each contender
  for (const LoadedResults& source : results) {
    std::size_t placed = 0;
    for (const MeasuredDevice& device : source.file.devices) {
      std::vector<const Record*> records;
      for (const Record& record : source.file.results) {
        if (record.device == device.info.id) records.push_back(&record);
      }
      if (records.empty()) continue;
      const auto can_join = [&](std::size_t i) {
        return identity(*contenders[i].sources.front(), *contenders[i].device) == identity(source, device) &&
               std::ranges::none_of(records, [&](const Record* record) { return cases[i].contains(record->id); });
      };
      std::size_t index = 0;
      while (index < contenders.size() && !can_join(index)) ++index;
      if (index == contenders.size()) {
        contenders.push_back({&device, {}, {}});
        cases.emplace_back();
      }
      contenders[index].sources.push_back(&source);
      for (const Record* record : records) {
        contenders[index].records.push_back(record);
        placed += cases[index].insert(record->id).second ? 1 : 0;
      }
    }
    if (placed != source.file.results.size()) {
      throw InputError(fmt::format("{}: a result is there twice, or is for a device that the file does not list",
                                   source.path.string()));
    }
  }
  return contenders;
}

}  // namespace ffnbench::cli
