#include "analysis/lineup.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "support/input_error.h"

namespace ffnbench {
namespace {

auto identity(const LoadedResults& source, const DeviceInfo& info) {
  const RunInfo& run = source.file.run;
  return std::tie(run.host, run.label, run.version, run.commit, run.compiler, info.id, info.hardware_id,
                  info.default_threads, info.driver, info.libraries);
}

}  // namespace

std::vector<Contender> line_up(const std::vector<LoadedResults>& results) {
  std::vector<Contender> contenders;
  std::vector<std::set<std::string_view>> cases;  // of each contender
  std::vector<std::set<Case>> specs;
  for (const LoadedResults& source : results) {
    std::size_t placed = 0;
    for (const MeasuredDevice& device : source.file.devices) {
      std::vector<const Record*> records;
      for (const Record& record : source.file.results) {
        if (record.device == device.info.id) records.push_back(&record);
      }
      if (records.empty()) continue;
      // By id, and by what ran: a default thread count may equal a chosen one.
      const auto can_join = [&](std::size_t i) {
        const auto is_there = [&](const Record* record) {
          return cases[i].contains(record->id) || specs[i].contains(record->spec);
        };
        return identity(contenders[i].first(), contenders[i].info()) == identity(source, device.info) &&
               std::ranges::none_of(records, is_there);
      };
      std::size_t index = 0;
      while (index < contenders.size() && !can_join(index)) ++index;
      if (index == contenders.size()) {
        contenders.emplace_back();
        specs.emplace_back();
        cases.emplace_back();
      }
      contenders[index].sources.push_back({&source, &device});
      for (const Record* record : records) {
        contenders[index].records.push_back(record);
        specs[index].insert(record->spec);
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

}  // namespace ffnbench
