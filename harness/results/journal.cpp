#include "results/journal.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/json.h"
#include "results/rounds.h"
#include "support/text.h"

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
    if (is_ok(&record) && (known.provisional || rounds_in(record) < run_.rounds.value_or(1))) {
      if (!file.unfinished) file.unfinished.emplace();
      const int done = static_cast<int>(known.rounds.size()) - (known.provisional ? 1 : 0);
      file.unfinished->push_back({known.rounds, done, known.picks});
    }
    const auto device = std::ranges::find(devices_, record.device, [](const auto& each) { return each.info.id; });
    if (device == devices_.end()) continue;
    const auto ceilings = std::ranges::find(device->ceilings, record.spec.threads, &Ceilings::threads);
    if (ceilings != device->ceilings.end()) set_floor(record, *ceilings);
  }
  return file;
}

ResultFile replay_journal(std::string_view text) {
  Journal journal;
  for (std::size_t line = 1, end = 0; (end = text.find('\n')) != std::string_view::npos; ++line) {
    try {
      if (!trim(text.substr(0, end)).empty()) journal.add(from_json<JournalEntry>(text.substr(0, end)));
    } catch (const JsonError& error) {
      if (line == 1) break;
      throw JsonError(fmt::format("line {} is damaged, and the rest can be read without it: {}", line, error.what()));
    }
    text.remove_prefix(end + 1);
  }
  ResultFile file = journal.results();
  if (file.run.version.empty()) throw JsonError("not the journal of an ffnbench run");
  return file;
}

}  // namespace ffnbench
