#include "runner/device_workers.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "spec/cost.h"
#include "support/enum_name.h"
#include "support/interruption.h"

namespace ffnbench {
namespace {

constexpr int kFailuresThatBar = 2;

// A driver takes a moment to reset its device.
void pause_for_recovery() {
  for (int tenths = 0; tenths < 20; ++tenths) {
    if (interrupting_signal() != 0) throw Interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

// When a card drops out, another may take over its number.
void require_device(const Greeting& greeting, const DeviceInfo& wanted) {
  const auto is_it = [&](const DeviceInfo& each) {
    return each.id == wanted.id && each.hardware_id == wanted.hardware_id;
  };
  if (std::ranges::any_of(greeting.devices, is_it)) return;
  throw WorkerFailure(Status::crashed,
                      fmt::format("{} is gone{}", wanted.id, greeting.unavailable ? ": " + *greeting.unavailable : ""));
}

bool has_worked(const Reply& reply) {
  return reply.record ? reply.record->status == Status::ok : reply.checked && reply.checked->status == Status::ok;
}

}  // namespace

// Between two signs of progress lie at most a few passes, or the packing of the weights. This allows for those on the
// slowest healthy device of its kind.
Deadline DeviceWorkers::deadline_for(const Request& request) const {
  constexpr double kCeilingSeconds = 120;
  constexpr double kSlowBytesPerSecond = 1e7;
  if (request.ceiling || request.probe) return {kCeilingSeconds};
  if (timeout_s_) return {*timeout_s_, false};
  const double slow_flops_per_second = device_.default_threads || device_.software ? 5e8 : 2e10;
  const double work_s = static_cast<double>(flop_count(request.spec)) / slow_flops_per_second +
                        static_cast<double>(traffic_bytes(request.spec)) / kSlowBytesPerSecond;
  return {60 + 10 * request.options.time_s + work_s};
}

Reply DeviceWorkers::ask(const Request& request) { return ask(request, deadline_for(request)); }

Reply DeviceWorkers::ask(Request request, Deadline deadline) {
  const bool is_case = !request.ceiling && !request.probe;
  History& history = histories_[{request.spec.precision, request.spec.pass}];
  request.device = device_.id;
  Setbacks& setbacks = request.setbacks.emplace();
  for (const auto& [candidate, failures] : history.failures) {
    if (failures.first >= kFailuresThatBar) setbacks.barred[candidate] = failures.second;
  }
  for (bool may_be_resetting = false;;) {
    setbacks.compile_ahead = history.compile_ahead;
    try {
      if (!worker_) require_device(worker_.emplace(command_).greeting(), device_);
      Reply reply = worker_->ask(request, deadline);
      // Where nothing worked, the case or the device is as likely to be at fault as any candidate.
      if (!reply.lost || !has_worked(reply)) return reply;
      for (const auto& [candidate, reason] : *reply.lost) {
        history.failures[candidate] = {history.failures[candidate].first + 1, reason};
        history.compile_ahead = false;
      }
      return reply;
    } catch (const WorkerFailure& failure) {
      worker_.reset();
      if (failure.trial && std::ranges::count(setbacks.failed, *failure.trial, &FailedTrial::trial) == 0) {
        setbacks.failed.push_back({*failure.trial, failure.status, failure.what()});
        if (is_case) history.compile_ahead = false;
        may_be_resetting = true;
      } else if (std::exchange(may_be_resetting, false)) {
        pause_for_recovery();
      } else {
        throw;
      }
    }
  }
}

std::optional<std::string> DeviceWorkers::lasting_fault() {
  constexpr double kSilenceSeconds = 30;  // not --timeout, which says nothing about the device if it is too short
  constexpr auto kPatience = std::chrono::minutes(5);
  const auto start = std::chrono::steady_clock::now();
  std::optional<std::string> fault;
  for (const std::int64_t batch : {1, 64}) {
    for (const Precision precision : device_.precisions) {
      if (fault && std::chrono::steady_clock::now() - start > kPatience) return fault;
      const Case tiny{.d = 32,
                      .hidden = 32,
                      .batch = batch,
                      .precision = precision,
                      .cache = Cache::warm,
                      .threads = device_.default_threads};
      try {
        const Record record = ask({.spec = tiny, .options = {0.001}}, {kSilenceSeconds}).record.value_or(Record());
        if (record.status == Status::ok) return std::nullopt;
        if (!is_failure(record.status)) continue;
        if (!std::exchange(fault, outcome_of(record))) pause_for_recovery();
      } catch (const WorkerFailure& failure) {
        // It never got as far as a kernel, so other precisions would fare no better.
        if (std::exchange(fault, fmt::format("{}: {}", name_of(failure.status), failure.what()))) return fault;
        pause_for_recovery();
      }
    }
  }
  return fault;
}

}  // namespace ffnbench
