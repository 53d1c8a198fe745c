#include "results/journal.h"

#include <algorithm>

#include "results/rounds.h"

namespace ffnbench {

void Journal::add(const JournalEntry& entry) {
  if (entry.run) run_ = *entry.run;
  if (entry.device) merge_device(devices_, *entry.device);
  if (entry.position && entry.result) {
    CaseSoFar& known = cases_[*entry.position];
    known.rounds.resize(std::min<std::size_t>(known.rounds.size(), entry.round.value_or(0)));
    known.rounds.push_back(*entry.result);
    known.picks = entry.picks;
    known.provisional = entry.provisional.value_or(false);
  }
}

ResultFile Journal::results() const {
  ResultFile file{.run = run_, .devices = devices_, .results = {}};
  file.results.reserve(cases_.size());
  if (run_.shard) file.positions.emplace();
  for (const auto& [position, known] : cases_) {
    Record& record = file.results.emplace_back(combine_rounds(known.rounds));
    if (file.positions) file.positions->push_back(position);
    // The record lacks rounds from before a change of kernels, and one entry may hold all rounds of a resumed case.
    const std::int64_t rounds = std::max<std::int64_t>(rounds_in(record), std::ssize(known.rounds));
    if (is_ok(&record) && (known.provisional || rounds < run_.rounds.value_or(1))) {
      if (!file.unfinished) file.unfinished.emplace();
      const int done = static_cast<int>(known.rounds.size()) - (known.provisional ? 1 : 0);
      file.unfinished->push_back({known.rounds, done, known.picks});
    }
    set_floor(record, ceilings_of(record, devices_));
  }
  return file;
}

}  // namespace ffnbench
