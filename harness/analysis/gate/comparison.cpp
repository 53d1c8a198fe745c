#include "analysis/gate/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/gate/device_pairs.h"
#include "analysis/gate/interval.h"
#include "results/statistics.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench {
namespace {

struct RecordPair {
  const Record* base;
  const Record* next;
  bool device_vanished = false;
};

void pair_records(std::vector<RecordPair>& pairs, const DevicePair& device) {
  std::unordered_map<std::string_view, std::size_t> index_of;
  if (device.base) {
    for (const Record* record : device.base->records) {
      index_of[record->id] = pairs.size();
      pairs.push_back({record, nullptr, !device.next});
    }
  }
  if (!device.next) return;
  for (const Record* record : device.next->records) {
    const auto found = index_of.find(record->id);
    (found == index_of.end() ? pairs.emplace_back() : pairs[found->second]).next = record;
  }
}

bool has_ratio(const RecordPair& pair) { return is_ok(pair.base) && is_ok(pair.next); }

// Cases that no longer run are a finding. Two runs of different sweeps are a mistake.
void require_shared_cases(const std::vector<RecordPair>& pairs) {
  const auto tells = [](const RecordPair& pair) {
    return pair.next != nullptr && (is_ok(pair.base) || is_failure(pair.next->status));
  };
  if (std::ranges::none_of(pairs, tells)) {
    throw InputError("nothing to compare: NEW has none of the cases that are ok in BASE; run one scenario for both");
  }
}

bool alternated(const DevicePair& pair) {
  return !pair.base || !pair.next || (pair.base->run().pairing && pair.base->run().pairing == pair.next->run().pairing);
}

ComparedDevice describe(const DevicePair& pair) {
  ComparedDevice device;
  if (pair.base) {
    device.info = *pair.base->device;
    device.base_file = pair.base->source->path;
  }
  if (pair.next) {
    device.info = *pair.next->device;
    device.new_file = pair.next->source->path;
  }
  if (pair.base && pair.next) device.differences = list_differences(*pair.base, *pair.next);
  return device;
}

std::vector<std::string> warnings_for(const Comparison& comparison, const std::vector<DevicePair>& devices) {
  std::vector<std::string> warnings;
  const auto count = [&](auto test) { return std::ranges::count_if(comparison.cases, test); };
  for (const DevicePair& pair : devices) {
    if (!pair.next || pair.next->run().complete) continue;
    const std::optional<std::string>& parts = pair.next->source->missing_parts;
    warnings.push_back(fmt::format("NEW is an incomplete run{}.", parts ? ", missing " + *parts : ""));
    break;
  }
  const auto sampled = count(
      [](const CaseComparison& row) { return row.ratio && std::min(row.base.rounds, row.next.rounds) < kLeastRounds; });
  const auto open = count([&](const CaseComparison& row) {
    return row.verdict == CaseVerdict::unchanged && is_undecided(row, comparison.criteria.threshold);
  });
  if (sampled > 0) {
    warnings.push_back(fmt::format(
        "With fewer than {} rounds a side, only a large slowdown is certain; measure with --rounds 5.", kLeastRounds));
  } else if (open > 0) {
    warnings.push_back(fmt::format("The interval reaches past the threshold in {}; more rounds would narrow it.",
                                   format_counted(open, "unchanged case")));
  }
  return warnings;
}

}  // namespace

Comparison compare_results(const std::vector<LoadedResults>& base, const std::vector<LoadedResults>& next,
                           double threshold) {
  const std::vector<DevicePair> devices = pair_devices(base, next);
  Comparison comparison;
  std::vector<RecordPair> pairs;
  for (const DevicePair& device : devices) {
    pair_records(pairs, device);
    comparison.devices.push_back(describe(device));
  }
  require_shared_cases(pairs);

  comparison.criteria = {threshold, static_cast<std::size_t>(std::ranges::count_if(pairs, has_ratio)),
                         std::ranges::all_of(devices, alternated)};
  std::vector<double> ratios;
  comparison.cases.reserve(pairs.size());
  for (const RecordPair& pair : pairs) {
    CaseComparison& row = comparison.cases.emplace_back(compare_case(pair.base, pair.next, comparison.criteria));
    if (pair.device_vanished) row.reason = "the device has vanished";
    if (row.ratio) ratios.push_back(*row.ratio);
  }
  std::ranges::stable_sort(comparison.cases, {}, severity);

  const CaseVerdict worst = comparison.cases.front().verdict;
  if (is_regression(worst)) comparison.verdict = GateVerdict::regression;
  if (worst == CaseVerdict::too_noisy) comparison.verdict = GateVerdict::too_noisy;
  if (!ratios.empty()) comparison.geometric_mean = geometric_mean(ratios);
  comparison.warnings = warnings_for(comparison, devices);
  return comparison;
}

}  // namespace ffnbench
