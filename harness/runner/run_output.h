#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/journal.h"
#include "scenario/run_options.h"
#include "support/journal_file.h"

namespace ffnbench {

// The files of one run. While it lasts, only the journal is written.
class RunOutput {
 public:
  // `name` is what -o was given. Throws InputError, having changed no file, if it is taken or cannot be written.
  RunOutput(const std::optional<std::string>& name, IfTaken if_taken, const RunInfo& run);

  // The latest that an earlier run saved under this name. Throws InputError if it cannot be read.
  std::optional<LoadedResults> earlier_results() const;

  // These throw std::system_error, and leave what was saved before as it is.
  void start(const std::vector<JournalEntry>& entries);  // in place of any earlier journal
  void add(const JournalEntry& entry);
  // Writes NAME.json and NAME.csv, then deletes the journal. False if it kept earlier files, having no result to
  // replace them with.
  bool save(const ResultFile& file);

  ResultFile results() const { return journal_.results(); }
  std::string path(std::string_view extension) const { return stem_ + std::string(extension); }

 private:
  std::string stem_;
  JournalFile journal_file_;
  Journal journal_;
};

}  // namespace ffnbench
