#pragma once

#include <optional>
#include <reproc++/reproc.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "results/messages.h"

namespace ffnbench {

using Command = std::vector<std::string>;  // a program and its arguments; no shell sees them

// Replaces this process with a worker. Throws std::system_error.
[[noreturn]] void become_worker(const Command& command);

// The worker died, hung or spoke nonsense, and is of no further use.
class WorkerFailure : public std::runtime_error {
 public:
  WorkerFailure(Status outcome, const std::string& message) : std::runtime_error(message), status(outcome) {}
  Status status;
};

// A running ffnbench-BACKEND, which is killed when this goes. Every call may throw WorkerFailure or Interrupted.
class WorkerProcess {
 public:
  explicit WorkerProcess(const Command& command);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  const Greeting& greeting() const { return greeting_; }
  Reply ask(const Request& request, double timeout_s);

 private:
  template <typename Message>
  Message receive(double timeout_s);
  std::string read_line(double timeout_s);
  bool read_some(reproc::stream stream, std::string& into);
  std::optional<int> wait_for_exit();
  [[noreturn]] void fail(Status status, const std::string& what);
  [[noreturn]] void fail_as_dead();

  reproc::process process_;
  std::string unread_;
  std::string stderr_tail_;
  bool stderr_open_ = true;
  Greeting greeting_;
};

}  // namespace ffnbench
