#include "runner/device_runner.h"

#include <algorithm>

#include "spec/cost.h"
#include "support/enum_name.h"

namespace ffnbench {

Record DeviceRunner::measure(const Case& planned, Picks& picks) {
  Case spec = planned;
  if (!spec.threads) spec.threads = device_.info.default_threads;
  Record record = planned_record(spec);
  try {
    const Reply reply =
        workers_.ask({.spec = spec, .options = {options_.time_s, options_.seed, options_.dump}, .picks = picks});
    record = reply.record.value_or(record);
    picks = reply.picks;
  } catch (const WorkerFailure& failure) {
    record.status = failure.status;
    record.message = failure.what();
  }
  record.id = case_id(planned);
  record.host = run_.host;
  record.label = run_.label;
  record.device = device_.info.id;
  record.device_name = device_.info.name;
  record.backend = device_.info.backend;
  record.software = device_.info.software;
  return record;
}

void DeviceRunner::end_round() {
  workers_.end_worker();
  probes_us_.clear();
}

std::optional<std::vector<double>> DeviceRunner::probe_us(const Case& spec, Limit limit) {
  const auto [entry, is_new] = probes_us_.try_emplace({spec.threads, limit});
  std::optional<double>& time_us = entry->second;
  try {
    if (is_new) time_us = workers_.ask({.spec = spec, .probe = limit}).probe_us;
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
    const auto ceiling = workers_.ask({.spec = spec, .ceiling = limit}).ceiling;
    if (ceiling && ceiling->left_out) history.left_out = *ceiling->left_out;
    if (ceiling && ceiling->per_s > 0) {
      device_.ceilings_for(spec.threads).raise(limit, spec.precision, ceiling->per_s);
      history.only_when_busy &= ceiling->busy;
    } else {
      history.failure = ceiling ? "no probe gave a rate" : "too little memory is free";
    }
  } catch (const WorkerFailure& failure) {
    history.failure = failure.what();
  }
}

void DeviceRunner::update_ceilings(Record& record) {
  constexpr int kCeilingTries = 3;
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
        if ((reached <= ceiling() && !history.only_when_busy) || !history.left_out.empty()) break;
      }
      if (reached > ceiling()) history.unreached_per_s = reached;
    }
    for (const auto& [part, reason] : history.left_out) {
      const auto kind = is_compute ? WarningKind::compute_probe_left_out : WarningKind::memory_probe_left_out;
      record.warnings.push_back(make_warning(kind, part, reason));
    }
    if (!ceiling()) {
      record.warnings.push_back(make_warning(WarningKind::no_ceiling, name_of(limit), history.failure.value_or("")));
    } else if (history.only_when_busy && spec.cache == Cache::cold) {
      record.warnings.push_back(make_warning(WarningKind::busy_ceiling, name_of(limit)));
    }
  }
}

}  // namespace ffnbench
