#include "worker/measure_case.h"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "support/host_limits.h"
#include "worker/busy.h"
#include "worker/checked_block.h"
#include "worker/dump.h"
#include "worker/memory_plan.h"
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
  for (std::string& warning : monitor->warnings()) record.warnings.push_back(std::move(warning));

  const double call_count = std::clamp(time_s * kShareOfTimeForCalls / pass_s, kMinCalls, kMaxCalls);
  const bool samples_are_calls = samples.front().passes == 1;
  const std::vector<Sample> calls = samples_are_calls ? samples : block.single_calls(static_cast<int>(call_count));

  record.busy_rounds = std::ranges::any_of(record.warnings, says_busy) ? 1 : 0;
  record.error = block.worst().error;
  if (block.worst().scaled) {
    record.warnings.emplace_back("error is relative to the terms summed: a token's output is too small to divide by");
  }
  set_times(record, values_of(samples, &Sample::device_us), values_of(calls, &Sample::wall_us));
}

void measure(Record& record, Device& device, const MeasureOptions& options, Picks& picks) {
  const Case& spec = record.spec;
  const Offer offer = device.offer(spec);
  const MemoryPlan plan = plan_memory(spec, offer, HostLimits().free_bytes());
  if (plan.warning) record.warnings.push_back(*plan.warning);
#ifndef __OPTIMIZE__
  record.warnings.emplace_back("this build is not optimised");
#endif

  const Operands operands = make_operands(spec, options.seed);
  const std::unique_ptr<Block> block = device.build(spec, operands, plan.weight_copies);
  const AnswerKey key(spec, operands, options.seed);
  CheckedBlock checked(*block, key);
  try {
    if (!picks) picks = to_picks(tune(checked, offer, options.time_s, record.warnings), offer);
    checked.choose(to_choice(*picks, offer));
    set_footprint(record, block->info());
    time_block(record, checked, device, offer.warm_up, options.time_s);
    record.precision_loss = key.precision_loss(block->read(), checked.last_input());
  } catch (const WrongOutput& wrong) {
    record.status = Status::wrong;
    record.message = wrong.what();
    record.error = wrong.error;
  }
  if (!options.dump_folder) return;
  try {
    dump_case(*options.dump_folder, operands, checked.last_input(), block->read(), block->gradients());
  } catch (const std::system_error& error) {  // no reason to lose the measurement
    record.warnings.push_back(std::string(kDumpFailed) + error.what());
  }
}

}  // namespace

Record measure_case(Device& device, const Case& spec, const MeasureOptions& options) {
  Picks picks;
  return measure_case(device, spec, options, picks);
}

Record measure_case(Device& device, const Case& spec, const MeasureOptions& options, Picks& picks) {
  const auto not_run = [&](Status status, const char* reason) {
    Record record = planned_record(spec);
    record.status = status;
    record.message = reason;
    return record;
  };
  try {
    Record record = planned_record(spec);
    measure(record, device, options, picks);
    return record;
  } catch (const Unsupported& unsupported) {
    return not_run(Status::unsupported, unsupported.what());
  } catch (const OutOfMemory& shortage) {
    return not_run(Status::out_of_memory, shortage.what());
  } catch (const std::bad_alloc&) {
    return not_run(Status::out_of_memory, "an allocation failed");
  }
}

}  // namespace ffnbench
