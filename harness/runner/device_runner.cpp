#include "runner/device_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "ffn/cost.h"
#include "runner/interruption.h"
#include "support/enum_name.h"

namespace ffnbench {
namespace {

constexpr double kCeilingTimeoutSeconds = 120;
constexpr int kCeilingTries = 3;

// Long enough for the slowest healthy device: the deadline is there for hangs.
double default_timeout_s(const Case& spec, double time_s) {
  constexpr double kPasses = 40;
  constexpr double kSlowFlopsPerSecond = 2e9;
  constexpr double kSlowBytesPerSecond = 5e8;
  const double pass_s = static_cast<double>(flop_count(spec)) / kSlowFlopsPerSecond +
                        static_cast<double>(traffic_bytes(spec)) / kSlowBytesPerSecond;
  return std::min(60 + 10 * time_s + kPasses * pass_s, 1e6);
}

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

}  // namespace

Reply DeviceRunner::ask(Request request, double timeout_s) {
  request.device = device_.info.id;
  try {
    if (!worker_) require_device(worker_.emplace(command_).greeting(), device_.info);
    return worker_->ask(request, timeout_s);
  } catch (const WorkerFailure&) {
    worker_.reset();
    throw;
  }
}

Record DeviceRunner::try_case(const Case& spec, const MeasureOptions& options, double timeout_s, Picks& picks) {
  Record record = planned_record(spec);
  try {
    const Reply reply = ask({.spec = spec, .options = options, .picks = picks}, timeout_s);
    record = reply.record.value_or(record);
    picks = reply.picks;
  } catch (const WorkerFailure& failure) {
    record.status = failure.status;
    record.message = failure.what();
  }
  return record;
}

Record DeviceRunner::measure(const Case& planned, Picks& picks) {
  Case spec = planned;
  if (!spec.threads) spec.threads = device_.info.default_threads;
  const double timeout_s = options_.timeout_s.value_or(default_timeout_s(spec, options_.time_s));
  Record record = try_case(spec, {options_.time_s, options_.seed, options_.dump}, timeout_s, picks);
  record.id = case_id(planned);
  record.host = run_.host;
  record.label = run_.label;
  record.device = device_.info.id;
  record.device_name = device_.info.name;
  record.backend = device_.info.backend;
  record.software = device_.info.software;
  return record;
}

std::optional<std::string> DeviceRunner::lasting_fault() {
  constexpr double kTimeSeconds = 0.001;
  constexpr double kLeastTimeoutSeconds = 10;  // a --timeout that is too short says nothing about the device
  const Case tiny{.d = 32, .hidden = 32, .cache = Cache::warm, .threads = device_.info.default_threads};
  const double usual_s = default_timeout_s(tiny, kTimeSeconds);
  const double timeout_s = std::clamp(options_.timeout_s.value_or(usual_s), kLeastTimeoutSeconds, usual_s);
  const auto fault = [&] {
    Picks picks;
    const Record record = try_case(tiny, {kTimeSeconds}, timeout_s, picks);
    return is_failure(record.status) ? std::optional(outcome_of(record)) : std::nullopt;
  };
  if (!fault()) return std::nullopt;
  pause_for_recovery();
  return fault();
}

void DeviceRunner::end_round() {
  worker_.reset();
  probes_us_.clear();
}

std::optional<std::vector<double>> DeviceRunner::probe_us(const Case& spec, Limit limit) {
  const auto [entry, is_new] = probes_us_.try_emplace({spec.threads, limit});
  std::optional<double>& time_us = entry->second;
  try {
    if (is_new) time_us = ask({.spec = spec, .probe = limit}, kCeilingTimeoutSeconds).probe_us;
  } catch (const WorkerFailure&) {
    return std::nullopt;  // the case stands without it; the ceiling runs the same code, and warns
  }
  return time_us ? std::optional(std::vector{*time_us}) : std::nullopt;
}

void DeviceRunner::add_probes(Record& record) {
  record.round_compute_probe_us = probe_us(record.spec, Limit::compute);
  if (record.spec.cache == Cache::cold) record.round_memory_probe_us = probe_us(record.spec, Limit::memory);
}

void DeviceRunner::measure_ceiling(const Case& spec, Limit limit, CeilingHistory& history) {
  try {
    if (const auto ceiling = ask({.spec = spec, .ceiling = limit}, kCeilingTimeoutSeconds).ceiling) {
      device_.ceilings_for(spec.threads).raise(limit, spec.precision, ceiling->per_s);
      history.only_when_busy &= ceiling->busy;
    } else {
      history.failure = "too little memory is free";
    }
  } catch (const WorkerFailure& failure) {
    history.failure = failure.what();
  }
}

void DeviceRunner::update_ceilings(Record& record) {
  if (!record.latency_us) return;
  const Case& spec = record.spec;
  for (const Limit limit : {Limit::memory, Limit::compute}) {
    const bool is_compute = limit == Limit::compute;
    CeilingHistory& history =
        histories_[{spec.threads, limit, is_compute ? std::optional(spec.precision) : std::nullopt}];
    const auto ceiling = [&] { return device_.ceilings_for(spec.threads).rate(limit, spec.precision); };
    const bool applies = is_compute || spec.cache == Cache::cold;
    const double reached = applies ? static_cast<double>(amount_against(limit, spec)) / *record.latency_us * 1e6 : 0;
    if (!ceiling() || (reached > ceiling() && reached > history.unreached_per_s)) {
      for (int tries = 0; tries < kCeilingTries && !history.failure; ++tries) {
        measure_ceiling(spec, limit, history);
        if (reached <= ceiling() && !history.only_when_busy) break;
      }
      if (reached > ceiling()) history.unreached_per_s = reached;
    }
    if (!ceiling()) {
      record.warnings.push_back(fmt::format("no {} ceiling: {}", name_of(limit), history.failure.value_or("")));
    } else if (history.only_when_busy && spec.cache == Cache::cold) {
      record.warnings.push_back(
          fmt::format("busy: the {} ceiling was measured beside other processes", name_of(limit)));
    }
  }
}

}  // namespace ffnbench
