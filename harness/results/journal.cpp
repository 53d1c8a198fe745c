#include "results/journal.h"

#include <algorithm>

#include "results/json.h"
#include "results/rounds.h"
#include "support/text.h"

namespace ffnbench {
namespace {

auto find_device(auto& devices, const std::string& id) {
  return std::ranges::find(devices, id, [](const MeasuredDevice& device) { return device.info.id; });
}

}  // namespace

void Journal::add(const JournalEntry& entry) {
  if (entry.run) run_ = *entry.run;
  if (entry.device) {
    const auto known = find_device(devices_, entry.device->info.id);
    (known == devices_.end() ? devices_.emplace_back() : *known) = *entry.device;
  }
  if (entry.position && entry.result) {
    std::vector<Record>& rounds = rounds_[*entry.position];
    const int round = entry.round.value_or(0);
    (round < std::ssize(rounds) ? rounds[round] : rounds.emplace_back()) = *entry.result;
  }
}

ResultFile Journal::results() const {
  ResultFile file{.run = run_, .devices = devices_, .results = {}};
  file.results.reserve(rounds_.size());
  for (const auto& [position, rounds] : rounds_) {
    Record& record = file.results.emplace_back(combine_rounds(rounds));
    const auto device = find_device(devices_, record.device);
    if (device == devices_.end()) continue;
    const auto ceilings = std::ranges::find(device->ceilings, record.spec.threads, &Ceilings::threads);
    if (ceilings != device->ceilings.end()) set_floor(record, *ceilings);
  }
  return file;
}

ResultFile replay_journal(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines.pop_back();  // whatever follows the last newline
  Journal journal;
  for (const std::string_view line : lines) journal.add(from_json<JournalEntry>(line));
  ResultFile file = journal.results();
  if (file.run.version.empty()) throw JsonError("not the journal of an ffnbench run");
  return file;
}

}  // namespace ffnbench
