#pragma once

#include <string>
#include <string_view>

namespace ffnbench {

// NAME.jsonl, under a lock that keeps other runs away from every file of that name. It is deleted if it stays empty.
class JournalFile {
 public:
  // Leaves what the file holds as it is. Throws InputError if it cannot be written, or another run has it.
  explicit JournalFile(std::string path);
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  ~JournalFile();

  bool is_empty() const;

  // These throw std::system_error, and leave the lines from before as they are.
  void replace(std::string_view lines);
  void append(std::string_view lines);

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace ffnbench
