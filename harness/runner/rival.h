#pragma once

#include <filesystem>
#include <string>

#include "results/result_file.h"
#include "runner/worker_process.h"

namespace ffnbench {

// A build of ffnbench that `compare --paired` measures. Its workers are started through the program that was named,
// so that may be a script which sets up an environment first.
class Rival {
 public:
  // Throws InputError if `program` is not ffnbench, and Interrupted.
  explicit Rival(std::string program);

  const std::string& program() const { return program_; }
  const Inventory& inventory() const { return inventory_; }
  Command worker(const std::string& backend) const;

  // `run`, with this build's version, commit and compiler.
  RunInfo stamp(RunInfo run) const;

 private:
  std::string program_;
  RunInfo identity_;
  Inventory inventory_;
  std::optional<std::filesystem::path> worker_folder_;  // for 0.1.0, which cannot start a worker for another program
};

}  // namespace ffnbench
