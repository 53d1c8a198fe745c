#include "runner/paired_case.h"

#include <algorithm>

#include "results/rounds.h"

namespace ffnbench {

bool PairedCase::Series::is_running() const {
  return std::ranges::all_of(rounds, [](const auto& side) { return !side.empty() && is_ok(&side.back()); });
}

BaseAndNew<std::optional<Record>> PairedCase::Series::records() const {
  const auto combined = [](const auto& side) {
    return side.empty() ? std::nullopt : std::optional(combine_rounds(side));
  };
  return {combined(rounds[0]), combined(rounds[1])};
}

CaseComparison PairedCase::Series::judge(const Criteria& criteria) const {
  const auto [base, next] = records();
  return compare_case(base ? &*base : nullptr, next ? &*next : nullptr, criteria);
}

void PairedCase::add_round_to(Series& series) {
  const std::size_t first = series.rounds[0].size() % 2;  // in turn, since the second finds the device warmer
  BaseAndNew<std::optional<Record>> pair;
  for (const std::size_t side : {first, 1 - first}) {
    if (runners_[side] == nullptr) continue;
    pair[side] = runners_[side]->measure(spec_, series.picks[side]);
    runners_[side]->end_round();
  }
  for (const std::size_t side : {0, 1}) {
    if (std::optional<Record>& record = pair[side]) series.rounds[side].push_back(std::move(*record));
  }
}

void PairedCase::rule_out_bad_tuning(int rounds, const Criteria& criteria) {
  if (!is_running() || judge(criteria).verdict != CaseVerdict::slower) return;
  const auto& [base_picks, new_picks] = lead_.picks;
  if (!other_ && base_picks && base_picks != new_picks) {
    Series& borrowed = other_.emplace(Series{.picks = {base_picks, base_picks}});
    do {
      add_round_to(borrowed);
    } while (borrowed.is_running() && std::ssize(borrowed.rounds[0]) < rounds);
  }
  if (other_ && other_->is_running() && severity(other_->judge(criteria)) > severity(judge(criteria))) {
    std::swap(lead_, *other_);
  }
}

}  // namespace ffnbench
