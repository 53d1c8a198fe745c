#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "results/journal.h"

namespace ffnbench {

// The files of one run. While it lasts there is only the journal, NAME.jsonl, whose lock keeps other runs away.
class RunOutput {
 public:
  // `name` is what -o was given. Throws InputError, having changed no file, if it is taken or cannot be written.
  RunOutput(const std::optional<std::string>& name, bool overwrite, const RunInfo& run);
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  ~RunOutput();

  // These throw std::system_error, and leave what was saved before as it is.
  void add(const JournalEntry& entry);
  // Writes NAME.json and NAME.csv, then deletes the journal. False if it kept earlier files, having no result to
  // replace them with.
  bool save(const ResultFile& file);

  ResultFile results() const { return journal_.results(); }
  std::string path(std::string_view extension) const { return stem_ + std::string(extension); }

 private:
  void claim(bool overwrite);

  std::string stem_;
  int descriptor_ = -1;
  Journal journal_;
};

}  // namespace ffnbench
