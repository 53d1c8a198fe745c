#include "worker/measure_case.h"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "backend/progress.h"
#include "support/host_limits.h"
#include "worker/announcements.h"
#include "worker/checked_block.h"
#include "worker/dump.h"
#include "worker/memory_plan.h"
#include "worker/outcome.h"
#include "worker/tuner.h"

namespace ffnbench {
namespace {

constexpr double kMinSamples = 5;
constexpr double kMaxSamples = 20;
constexpr double kMinCalls = 5;
constexpr double kMaxCalls = 1000;
constexpr double kShareOfTimeForCalls = 0.25;

void set_footprint(Record& record, const BlockInfo& info) {
  record.implementation = info.implementation;
  record.arithmetic = info.arithmetic;
  record.activation_bytes = info.activation_bytes;
  record.memory_bytes = info.weight_bytes + info.activation_bytes + info.workspace_bytes;
  // weight_bytes is the same on every device, so what packing adds to the weights counts as workspace.
  record.workspace_bytes = info.workspace_bytes + info.weight_bytes - record.weight_bytes;
}

void time_block(Record& record, CheckedBlock& block, Device& device, const WarmUp& warm_up, double time_s) {
  // A lone pass on poisoned buffers shows a missing barrier that a chain of them can hide.
  for (int input = 0; input < kInputCount; ++input) block.single_calls(1);
  const double pass_s = block.warm_up(warm_up);

  const std::unique_ptr<Monitor> monitor = device.monitor(record.spec);
  const double count = std::clamp(std::ceil(time_s / pass_s), kMinSamples, kMaxSamples);
  const std::vector<Sample> samples = block.sample(time_s / count, static_cast<int>(count));
  for (Warning& warning : monitor->warnings()) record.warnings.push_back(std::move(warning));

  const double call_count = std::clamp(time_s * kShareOfTimeForCalls / pass_s, kMinCalls, kMaxCalls);
  const bool samples_are_calls = samples.front().passes == 1;
  const std::vector<Sample> calls = samples_are_calls ? samples : block.single_calls(static_cast<int>(call_count));

  record.busy_rounds = std::ranges::count(record.warnings, WarningKind::busy, &Warning::kind) > 0 ? 1 : 0;
  record.error = block.worst().error;
  if (block.worst().scaled) {
    record.warnings.push_back(make_warning(
        WarningKind::other, "error is relative to the terms summed: a token's output is too small to divide by"));
  }
  set_times(record, values_of(samples, &Sample::device_us), values_of(calls, &Sample::wall_us));
}

void add_warnings(Record& record, WarningKind kind, const std::vector<CandidateFault>& faults) {
  for (const auto& [name, reason] : faults) record.warnings.push_back(make_warning(kind, name, reason));
}

void measure(Record& record, Reply& reply, Device& device, const Request& request) {
  const Case& spec = record.spec;
  const MeasureOptions& options = request.options;
  const Offer offer = device.offer(spec);
  const MemoryPlan plan = plan_memory(spec, offer, HostLimits().free_bytes());
  if (plan.warning) record.warnings.push_back(*plan.warning);
#ifndef __OPTIMIZE__
  record.warnings.push_back(make_warning(WarningKind::other, "this build is not optimised"));
#endif

  const Operands operands = make_operands(spec, options.seed);
  const std::unique_ptr<Block> block = device.build(spec, operands, plan.weight_copies);
  report_progress();
  const AnswerKey key(spec, operands, options.seed);
  CheckedBlock checked(*block, key);
  CandidateSearch search(offer.knobs, request.setbacks.value_or(Setbacks()));
  Picks& picks = reply.picks;
  const bool tunes = !picks || search.has_failed(to_choice(*picks, offer));
  const Outcome outcome = outcome_of([&] {
    if (tunes) {
      search.prepare(*block);
      picks = to_picks(tune(checked, search, offer, options.time_s), offer);
    }
    const Choice choice = to_choice(*picks, offer);
    announce(search.trial_of(choice));
    checked.choose(choice);
    set_footprint(record, block->info());
    time_block(record, checked, device, offer.warm_up, options.time_s);
    record.precision_loss = key.precision_loss(block->read(), checked.last_input());
  });
  const bool has_output = outcome.status == Status::ok || outcome.status == Status::wrong;
  if (!has_output) record = planned_record(request.spec);
  add_warnings(record, WarningKind::wrong_candidate, search.wrong());
  if (tunes) add_warnings(record, WarningKind::lost_candidate, search.lost());
  reply.lost = search.failures();
  if (outcome.status != Status::ok) {
    record.status = outcome.status;
    record.message = outcome.message;
    record.error = outcome.error;
  }
  if (!options.dump_folder || !has_output) return;
  try {
    dump_case(*options.dump_folder, operands, checked.last_input(), block->read(), block->gradients());
  } catch (const std::system_error& error) {  // no reason to lose the measurement
    record.warnings.push_back(make_warning(WarningKind::dump_failed, "", error.what()));
  }
}

}  // namespace

Reply measure_case(Device& device, const Request& request) {
  Reply reply{.picks = request.picks};
  Record record = planned_record(request.spec);
  if (const Outcome outcome = outcome_of([&] { measure(record, reply, device, request); }); outcome.message) {
    record = planned_record(request.spec);
    record.status = outcome.status;
    record.message = outcome.message;
  }
  reply.record = record;
  return reply;
}

}  // namespace ffnbench
