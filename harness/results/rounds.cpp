#include "results/rounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/statistics.h"

namespace ffnbench {
namespace {

using Values = std::vector<double>;

void append(Values& values, double value) { values.push_back(value); }
void append(Values& values, const Values& more) { values.insert(values.end(), more.begin(), more.end()); }

// A field's values in all rounds; empty unless every round has it.
template <typename Value>
std::optional<Values> gather(std::span<const Record> rounds, std::optional<Value> Record::* field) {
  Values values;
  for (const Record& round : rounds) {
    const std::optional<Value>& value = round.*field;
    if (!value) return std::nullopt;
    append(values, *value);
  }
  return values.empty() ? std::nullopt : std::optional(values);
}

std::optional<double> median_of(const std::optional<Values>& values) {
  return values ? std::optional(median(*values)) : std::nullopt;
}

// A later round adds nothing by repeating a warning with other figures.
std::vector<Warning> combine_warnings(std::span<const Record> rounds) {
  std::vector<Warning> warnings;
  std::set<std::pair<WarningKind, std::string>> seen;
  for (const Record& round : rounds) {
    for (const Warning& warning : round.warnings) {
      if (seen.emplace(warning.kind, warning.subject).second || &round == rounds.data()) warnings.push_back(warning);
    }
  }
  return warnings;
}

void combine_times(Record& record, std::span<const Record> rounds) {
  record.round_latencies_us = gather(rounds, &Record::latency_us);
  record.round_compute_probe_us = gather(rounds, &Record::round_compute_probe_us);
  record.round_memory_probe_us = gather(rounds, &Record::round_memory_probe_us);
  record.samples_us = gather(rounds, &Record::samples_us);
  record.call_latency_us = median_of(gather(rounds, &Record::call_latency_us));
  record.call_latency_p99_us = median_of(gather(rounds, &Record::call_latency_p99_us));
  if (!record.round_latencies_us || !record.samples_us) return;  // a journal that was edited

  const double spread = relative_spread(*record.round_latencies_us);
  record.latency_min_us = std::ranges::min(*record.samples_us);
  record.noise = relative_spread(*record.samples_us);
  set_latency(record, median(*record.round_latencies_us));
  if (spread > kUnsteady)
    record.warnings.push_back(make_warning(WarningKind::rounds_spread, "", fmt::format("{:.0f}%", spread * 100)));
}

}  // namespace

Record combine_rounds(std::span<const Record> rounds) {
  if (rounds.size() == 1) return rounds.front();
  const auto stop = std::ranges::find_if(rounds, [](const Record& round) { return round.status != Status::ok; });
  // A case that loses its kernel in a later round is tuned again, and the earlier times are not those of the new one.
  auto first = std::prev(rounds.end());
  while (first != rounds.begin() && std::prev(first)->implementation == first->implementation) --first;
  Record record = stop == rounds.end() ? *first : *stop;
  record.warnings = combine_warnings(rounds);
  if (stop != rounds.end()) {
    record.message = fmt::format("in round {}: {}", stop - rounds.begin() + 1, record.message.value_or(""));
    return record;
  }
  if (first != rounds.begin()) {
    record.warnings.push_back(
        make_warning(WarningKind::kernels_changed, "", fmt::to_string(first - rounds.begin() + 1)));
  }
  rounds = {first, rounds.end()};
  for (const Record& round : rounds.subspan(1)) {
    record.error = std::max(record.error, round.error);
    if (round.busy_rounds) record.busy_rounds = record.busy_rounds.value_or(0) + *round.busy_rounds;
  }
  combine_times(record, rounds);
  return record;
}

}  // namespace ffnbench
