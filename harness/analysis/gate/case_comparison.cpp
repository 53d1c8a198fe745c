#include "analysis/gate/case_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/gate/interval.h"
#include "results/statistics.h"
#include "support/text.h"

namespace ffnbench {
namespace {

CaseSide side_of(const Record* record) {
  if (record == nullptr) return {};
  CaseSide side{
      .status = record->status, .memory_bytes = record->memory_bytes, .implementation = record->implementation};
  if (is_ok(record)) {
    side.latency_us = record->latency_us;
    side.rounds = rounds_in(*record);
  }
  return side;
}

// Adds a finding. The worst one is the verdict, and the reason lists them all.
void add_finding(CaseComparison& row, CaseVerdict verdict, const std::string& reason) {
  row.verdict = std::min(row.verdict, verdict);
  row.reason = row.reason ? fmt::format("{}; {}", *row.reason, reason) : reason;
}

bool mostly_busy(const Record& record) { return 2 * std::int64_t{record.busy_rounds.value_or(0)} >= rounds_in(record); }

Sampled sampled(const Record& record) {
  constexpr double kProcessNoise = 0.04;
  constexpr double kBusyProcessNoise = 0.10;
  return {median(values_in(record.round_latencies_us)), values_in(record.samples_us),
          mostly_busy(record) ? kBusyProcessNoise : kProcessNoise};
}

RatioEstimate estimate(const Record& base, const Record& next, const Criteria& criteria) {
  const double risk = (1 - criteria.confidence()) / static_cast<double>(criteria.cases);  // Bonferroni
  const auto base_us = values_in(base.round_latencies_us);
  const auto new_us = values_in(next.round_latencies_us);
  if (std::min(base_us.size(), new_us.size()) < kLeastRounds)
    return estimate_from_samples(sampled(base), sampled(next), risk);
  return criteria.paired ? estimate_from_pairs(base_us, new_us, risk) : estimate_from_rounds(base_us, new_us, risk);
}

std::optional<double> probe_ratio(const Record& base, const Record& next) {
  std::optional<double> largest;
  for (const auto probe : {&Record::round_compute_probe_us, &Record::round_memory_probe_us}) {
    const auto base_us = values_in(base.*probe);
    const auto new_us = values_in(next.*probe);
    if (!base_us.empty() && !new_us.empty()) largest = std::max(largest.value_or(0), median(new_us) / median(base_us));
  }
  return largest;
}

// Whether `other` changed by at least two thirds as much as `ratio`, on a log scale. Not by all of it, since a slower
// machine does not slow any two measurements equally.
bool moved_as_much(std::optional<double> other, double ratio) {
  return other && std::log(*other) / std::log(ratio) >= 2.0 / 3;
}

// Another process slows threads that meet at barriers far more than it slows a probe, and misleads tuning. So a
// slowdown on a busy device counts only if BASE was busy too and ran the same kernels, and NEW's fastest sample is
// slower.
bool other_processes_may_explain(const Record& base, const Record& next, double ratio, bool machine_slowed) {
  const auto fastest = [](const Record& record) { return std::ranges::min(values_in(record.samples_us)); };
  const bool alike = mostly_busy(base) && !machine_slowed && base.implementation == next.implementation;
  return mostly_busy(next) && !(alike && moved_as_much(fastest(next) / fastest(base), ratio));
}

// Beside another process a round is either spared or takes several times as long, and a few pairs can agree by chance.
bool too_few_busy_pairs(const Record& base, const Record& next) {
  constexpr int kLeastBusyPairs = 10;
  return (mostly_busy(base) || mostly_busy(next)) && rounds_in(next) < kLeastBusyPairs;
}

void judge_time(CaseComparison& row, const Record& base, const Record& next, const Criteria& criteria) {
  const auto [ratio, low, high] = estimate(base, next, criteria);
  row.ratio = ratio;
  row.ratio_low = low;
  row.ratio_high = high;
  row.probe_ratio = probe_ratio(base, next);
  const double limit = 1 + criteria.threshold;
  const bool apart = !criteria.paired;  // rounds that alternated have shared their machine
  const bool looks_slower = ratio > limit;
  const bool looks_faster = ratio * limit < 1 && high < 1;
  if (criteria.paired && (looks_slower || looks_faster) && too_few_busy_pairs(base, next)) {
    add_finding(row, CaseVerdict::too_noisy, "too few rounds beside other processes");
  } else if (looks_faster) {
    if (!moved_as_much(row.probe_ratio, ratio)) row.verdict = CaseVerdict::faster;
  } else if (!looks_slower) {
    if (criteria.paired && high > 2 * limit)
      add_finding(row, CaseVerdict::too_noisy, "the interval includes twice as slow");
  } else if (low <= 1) {
    add_finding(row, CaseVerdict::too_noisy, "the interval includes 1");
  } else if (apart && moved_as_much(row.probe_ratio, ratio)) {
    add_finding(row, CaseVerdict::too_noisy, "the probe slowed as much, so the machine was slower");
  } else if (apart && other_processes_may_explain(base, next, ratio, row.probe_ratio > limit)) {
    add_finding(row, CaseVerdict::too_noisy, "other processes took a share of the device");
  } else {
    row.verdict = CaseVerdict::slower;
  }
}

void judge_memory(CaseComparison& row, const Record& base, const Record& next, double threshold) {
  if (base.implementation != next.implementation || !base.memory_bytes || !next.memory_bytes) return;
  const auto before = static_cast<double>(*base.memory_bytes);
  const auto after = static_cast<double>(*next.memory_bytes);
  if (after > before * (1 + threshold)) {
    add_finding(row, CaseVerdict::larger,
                fmt::format("memory grew from {} to {}", format_bytes(before), format_bytes(after)));
  }
}

void judge_candidates(CaseComparison& row, const Record* base, const Record& next) {
  for (const Warning& warning : next.warnings) {
    if (!is_about_candidate(warning)) continue;
    const auto names_it = [&](const Warning& earlier) {
      return is_about_candidate(earlier) && earlier.subject == warning.subject;
    };
    if (base == nullptr || std::ranges::none_of(base->warnings, names_it))
      add_finding(row, CaseVerdict::wrong_candidate, warning.text);
  }
}

}  // namespace

CaseComparison compare_case(const Record* base, const Record* next, const Criteria& criteria) {
  const Record& named = next != nullptr ? *next : *base;
  CaseComparison row{.id = named.id,
                     .spec = named.spec,
                     .device = named.device,
                     .backend = named.backend,
                     .software = named.software,
                     .base = side_of(base),
                     .next = side_of(next)};
  if (next == nullptr) {
    row.verdict = is_ok(base) ? CaseVerdict::missing : CaseVerdict::skipped;
  } else if (!is_ok(next)) {
    row.verdict = is_failure(next->status) ? CaseVerdict::failed
                  : is_ok(base)            ? CaseVerdict::lost
                                           : CaseVerdict::skipped;
    row.reason = outcome_of(*next);
  } else {
    if (is_ok(base)) {
      judge_time(row, *base, *next, criteria);
      judge_memory(row, *base, *next, criteria.threshold);
    } else {
      row.verdict = CaseVerdict::added;
      if (base != nullptr) row.reason = "BASE was " + outcome_of(*base);
    }
    judge_candidates(row, base, *next);
  }
  return row;
}

bool is_undecided(const CaseComparison& row, double threshold) {
  return row.verdict == CaseVerdict::too_noisy || (!is_regression(row.verdict) && row.ratio_high > 1 + threshold);
}

}  // namespace ffnbench
