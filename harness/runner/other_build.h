#pragma once

#include <string>

#include "results/result_file.h"
#include "runner/worker_process.h"

namespace ffnbench {

// A build of ffnbench that `compare --paired` measures. Its workers are started through the program that was named,
// so that may be a script which sets up an environment first.
class OtherBuild {
 public:
  // Throws InputError if `program` is not ffnbench 0.2.0 or later, and Interrupted.
  explicit OtherBuild(std::string program);

  const std::string& program() const { return program_; }
  const Inventory& inventory() const { return inventory_; }
  Command worker(const std::string& backend) const { return {program_, "worker", backend}; }

  // `run`, with this build's version, commit and compiler.
  RunInfo stamp(RunInfo run) const;

 private:
  std::string program_;
  RunInfo identity_;
  Inventory inventory_;
};

}  // namespace ffnbench
