#include "report/exports.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "results/statistics.h"

namespace ffnbench {
namespace {

// The action puts names into Markdown as they are, between backticks in a table.
std::string plain_name(std::string name) {
  const auto breaks_out = [](unsigned char letter) {
    return std::iscntrl(letter) != 0 || letter == '`' || letter == '|' || letter == '<';
  };
  std::ranges::replace_if(name, breaks_out, '_');
  return name;
}

// Devices that `kind_of` does not tell apart are numbered: "cuda", "cuda#2".
std::vector<Series> newest_series(const std::vector<DeviceRun>& runs, auto kind_of) {
  using Hardware = std::pair<std::string, std::string>;
  std::map<std::pair<const LoadedResults*, Hardware>, int> equal_cards;
  std::map<std::pair<Hardware, int>, std::string> names;
  std::map<std::string, int> of_kind;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  std::vector<Series> series;
  for (const DeviceRun& run : runs) {
    if (run.records.empty()) continue;
    std::string& device = names[{run.hardware(), equal_cards[{run.source, run.hardware()}]++}];
    if (device.empty()) {
      device = marked(kind_of(*run.device), run.device->software);
      if (const int number = ++of_kind[device]; number > 1) device += fmt::format("#{}", number);
    }
    for (const Record* record : run.records) {
      if (seen.emplace(device, record->id).second)
        series.push_back({plain_name(device + '/' + record->id), record, &run.run()});
    }
  }
  return series;
}

// A test of significance assumes independent repetitions. Rounds are, so samples are used only if there is one round.
std::span<const double> repetitions_of(const Record& record) {
  const auto rounds = values_in(record.round_latencies_us);
  return rounds.size() > 1 ? rounds : values_in(record.samples_us);
}

}  // namespace

std::vector<Series> series_by_backend(const std::vector<DeviceRun>& runs) {
  return newest_series(runs, [](const DeviceInfo& device) { return device.backend; });
}

std::vector<Series> series_by_hardware(const std::vector<DeviceRun>& runs) {
  return newest_series(runs, [](const DeviceInfo& device) { return device.backend + ' ' + device.hardware_id; });
}

GbenchFile to_gbench(const std::vector<Series>& all) {
  GbenchFile file;
  file.context = {.date = all.front().run->start_time, .host_name = all.front().run->host};

  std::size_t most = 1;
  for (const Series& series : all) most = std::max(most, repetitions_of(*series.record).size());
  const std::vector<double> failed_us(most, kFailedTimeUs);
  std::int64_t family = 0;
  for (const auto& [name, record, run] : all) {
    const bool failed = is_failure(record->status);
    if (!failed && !is_ok(record)) continue;
    const std::span<const double> times_us = failed ? failed_us : repetitions_of(*record);
    GbenchRow row{name, family++, std::ssize(times_us), 0, record->spec.threads.value_or(1)};
    if (failed) row.error_message = outcome_of(*record);
    for (const double time_us : times_us) {
      row.time_us = time_us;
      file.benchmarks.push_back(row);
      ++row.repetition_index;
    }
  }
  return file;
}

std::vector<ActionRow> to_action_rows(const std::vector<Series>& all) {
  std::vector<ActionRow> rows;
  for (const auto& [name, record, run] : all) {
    if (!is_ok(record)) continue;
    const double latency_us = record->latency_us.value_or(0);
    const double half_spread_us = relative_spread(repetitions_of(*record)) * latency_us / 2;
    rows.push_back(
        {name, latency_us, fmt::format("± {:.3g}", half_spread_us), plain_name(record->implementation.value_or(""))});
  }
  return rows;
}

}  // namespace ffnbench
