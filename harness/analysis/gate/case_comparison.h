#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "results/record.h"

namespace ffnbench {

// Worst first. docs/regressions.md gives the rule for each.
enum class CaseVerdict {
  failed,
  missing,
  lost,
  wrong_candidate,
  slower,
  larger,
  too_noisy,
  unchanged,
  faster,
  added,
  skipped
};

constexpr bool is_regression(CaseVerdict verdict) { return verdict < CaseVerdict::too_noisy; }

// What one run says of a case; all empty if it does not have the case.
struct CaseSide {
  std::optional<Status> status{};
  std::optional<double> latency_us{};
  std::optional<std::int64_t> rounds{};
  std::optional<std::int64_t> memory_bytes{};
  std::optional<std::string> implementation{};
};

// One case on one device. The names are those of NEW, or of BASE if NEW lacks the case.
struct CaseComparison {
  std::string id{};
  Case spec{};
  std::string device{};
  std::string backend{};
  bool software = false;

  CaseVerdict verdict = CaseVerdict::unchanged;
  std::optional<std::string> reason{};
  std::optional<double> ratio{};  // of NEW's time to BASE's; these three only if both sides are `ok`
  std::optional<double> ratio_low{};
  std::optional<double> ratio_high{};
  std::optional<double> probe_ratio{};  // of the probe that slowed most
  CaseSide base{};
  CaseSide next{};
};

// Sorts the worst first.
inline std::pair<CaseVerdict, double> severity(const CaseComparison& row) {
  return {row.verdict, -row.ratio.value_or(0)};
}

// What the gate judges by.
struct Criteria {
  double threshold = 0.05;
  std::size_t cases = 1;  // that are judged together, and share the risk of a false alarm
  bool paired = false;    // the rounds of the two sides alternated

  // The probability that the intervals of all the cases hold at once. Paired rounds are looked at again after each one
  // is added, and every look is another chance of a false alarm.
  double confidence() const { return paired ? 0.995 : 0.95; }
};

// A null record stands for a run without the case; one of the two is there. Times are positive.
CaseComparison compare_case(const Record* base, const Record* next, const Criteria& criteria);

// Whether more rounds could still show the case to be slower than the threshold allows, or clear it.
bool is_undecided(const CaseComparison& row, double threshold);

}  // namespace ffnbench
