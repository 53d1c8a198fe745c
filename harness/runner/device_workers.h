#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "runner/worker_process.h"

namespace ffnbench {

// The workers of one device, one after another. When a candidate takes one down, the next gets the same request and
// is told to leave that candidate out. Throws Interrupted.
class DeviceWorkers {
 public:
  // `timeout_s` is the user's deadline, in place of those that go by progress.
  DeviceWorkers(DeviceInfo device, Command command, std::optional<double> timeout_s = std::nullopt)
      : device_(std::move(device)), command_(std::move(command)), timeout_s_(timeout_s) {}

  // Throws WorkerFailure if a worker fails and no candidate is to blame.
  Reply ask(const Request& request);

  // After a crash or a hang: why tiny cases fail too, if they do so in every precision and with every kernel.
  std::optional<std::string> lasting_fault();

  void end_worker() {
    if (worker_) worker_->finish();
    worker_.reset();
  }

 private:
  // How often each candidate has failed, and why. One name stands for other code in another precision or pass.
  struct History {
    std::map<std::string, std::pair<int, std::string>> failures;
    bool compile_ahead = true;
  };

  Reply ask(Request request, Deadline deadline);
  Deadline deadline_for(const Request& request) const;

  DeviceInfo device_;
  Command command_;
  std::optional<double> timeout_s_;
  std::optional<WorkerProcess> worker_;
  std::map<std::pair<Precision, Pass>, History> histories_;
};

}  // namespace ffnbench
