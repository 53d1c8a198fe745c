#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "results/result_file.h"

namespace ffnbench {

// One line of NAME.jsonl. A run appends a line for each thing it learns, so that saving costs the same for every
// case and a kill loses only the case in flight.
struct JournalEntry {
  std::optional<RunInfo> run{};
  std::optional<MeasuredDevice> device{};  // with its ceilings so far
  std::optional<std::int64_t> position{};  // of the result in the plan
  std::optional<int> round{};              // counted from 0; it replaces that round and any later ones
  std::optional<Record> result{};          // of that round alone, or of all rounds of a resumed run's finished case
  Picks picks{};
  std::optional<bool> provisional{};  // the result stands, but --resume measures that round again
};

// What the entries so far add up to.
class Journal {
 public:
  void add(const JournalEntry& entry);

  // Results in plan order, each with its rounds combined, and its floor set from the final ceilings of its device.
  ResultFile results() const;

 private:
  struct CaseSoFar {
    std::vector<Record> rounds;
    Picks picks;
    bool provisional = false;  // the last round
  };

  RunInfo run_;
  std::vector<MeasuredDevice> devices_;
  std::map<std::int64_t, CaseSoFar> cases_;  // by position
};

}  // namespace ffnbench
