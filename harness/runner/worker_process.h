#pragma once

#include <optional>
#include <reproc++/reproc.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "protocol/messages.h"
#include "runner/deadline.h"

namespace ffnbench {

using Command = std::vector<std::string>;  // a program and its arguments; no shell sees them

// Replaces this process with a worker. Throws std::system_error.
[[noreturn]] void become_worker(const Command& command);

// The worker died, hung or spoke nonsense, and is of no further use.
class WorkerFailure : public std::runtime_error {
 public:
  WorkerFailure(Status outcome, const std::string& message, std::optional<Trial> blamed = {})
      : std::runtime_error(message), status(outcome), trial(std::move(blamed)) {}
  Status status;
  std::optional<Trial> trial;  // that is to blame, if any is
};

// A running ffnbench-BACKEND, which is killed when this goes. Every call may throw WorkerFailure or Interrupted.
class WorkerProcess {
 public:
  explicit WorkerProcess(const Command& command);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  const Greeting& greeting() const { return greeting_; }
  void finish();  // lets it exit by itself, as tools that watch it, such as compute-sanitizer, expect
  Reply ask(const Request& request, Deadline deadline);

 private:
  template <typename Message>
  Message parse(const std::string& line);
  std::optional<std::string> read_line(AwakeClock& clock, double until_s);  // empty if that time comes first
  bool read_some(reproc::stream stream, std::string& into);
  std::optional<int> wait_for_exit();
  [[noreturn]] void fail(Status status, const std::string& what);
  [[noreturn]] void fail_as_dead();

  reproc::process process_;
  std::optional<Trial> trial_;
  std::string unread_;
  std::string stderr_tail_;
  bool stderr_open_ = true;
  bool reports_progress_ = false;
  Greeting greeting_;
};

}  // namespace ffnbench
