#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// One line of NAME.jsonl. A run appends a line for each thing it learns, so that saving costs the same for every
// case and a kill loses only the case in flight.
struct JournalEntry {
  std::optional<RunInfo> run{};
  std::optional<MeasuredDevice> device{};  // replaces an earlier entry for the same device
  std::optional<std::int64_t> position{};  // of the result in the plan
  std::optional<int> round{};              // counted from 0
  std::optional<Record> result{};          // of that round alone
};

// What the entries so far add up to.
class Journal {
 public:
  void add(const JournalEntry& entry);

  // Results in plan order, each with its rounds combined, and held against the final ceilings of its device.
  ResultFile results() const;

 private:
  RunInfo run_;
  std::vector<MeasuredDevice> devices_;
  std::map<std::int64_t, std::vector<Record>> rounds_;  // by position
};

// Ignores a last line that was cut short. Throws JsonError.
ResultFile replay_journal(std::string_view text);

}  // namespace ffnbench
