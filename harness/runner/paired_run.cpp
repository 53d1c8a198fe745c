#include "runner/paired_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "analysis/gate/interval.h"
#include "runner/schedule.h"
#include "support/input_error.h"
#include "support/this_process.h"

namespace ffnbench {
namespace {

std::vector<DeviceSchedule> schedule_of(const OtherBuild& build, const RunPlan& plan) {
  try {
    std::vector<DeviceSchedule> schedule = make_schedule(plan, build.inventory());
    if (schedule.empty()) throw InputError("there is no device to measure; its `devices` command says why");
    return schedule;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", build.program(), error.what()));
  }
}

}  // namespace

PairedRun::PairedRun(const BaseAndNew<OtherBuild>& builds, const RunPlan& plan, RunInfo run)
    : least_rounds_(std::max(plan.options.rounds, kLeastRounds)) {
  run.rounds = least_rounds_;
  run.pairing = fmt::format("{}-{}", run.start_time, process_id());

  using Slot = std::tuple<std::string, std::string, int, Case>;  // backend, hardware, which of equal cards
  std::map<Slot, std::size_t> index_of;
  std::vector<std::pair<Case, BaseAndNew<DeviceRunner*>>> lineup;
  for (const std::size_t side : {0, 1}) {
    runs_[side] = builds[side].stamp(run);
    std::map<std::pair<std::string, std::string>, int> equal_cards;
    // In plan order: warming up affects both halves of a pair alike, so the cases need no shuffle.
    for (const auto& [device, jobs] : schedule_of(builds[side], plan)) {
      const Command worker = builds[side].worker(device.backend);
      DeviceRunner& runner =
          runners_[side].try_emplace(device.id, device, plan.options, runs_[side], worker).first->second;
      const int card = equal_cards[{device.backend, device.hardware_id}]++;
      for (const Job& job : jobs) {
        const auto [entry, is_new] =
            index_of.try_emplace({device.backend, device.hardware_id, card, job.spec}, lineup.size());
        if (is_new) lineup.emplace_back().first = job.spec;
        lineup[entry->second].second[side] = &runner;
      }
    }
  }
  for (const auto& [spec, runners] : lineup) cases_.emplace_back(spec, runners);
}

void PairedRun::measure(double threshold, double time_limit_s,
                        const std::function<void(int, std::size_t)>& round_started) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(time_limit_s);
  const auto may_run = [&](int round) { return round < least_rounds_ || std::chrono::steady_clock::now() < deadline; };
  std::vector<PairedCase*> open;
  open.reserve(cases_.size());
  for (PairedCase& each : cases_) open.push_back(&each);

  for (int round = 0; round < kMaxRounds && !open.empty() && may_run(round); ++round) {
    round_started(round, open.size());
    for (PairedCase* each : open) {
      if (may_run(round)) each->add_round();
    }
    std::erase_if(open, [](const PairedCase* each) { return !each->is_running(); });
    if (round + 1 < least_rounds_) continue;

    const auto running = static_cast<std::size_t>(std::ranges::count_if(cases_, &PairedCase::is_running));
    const Criteria criteria{threshold, running, true};
    for (PairedCase* each : open) each->rule_out_bad_tuning(least_rounds_, criteria);
    std::erase_if(open, [&](const PairedCase* each) { return !is_undecided(each->judge(criteria), threshold); });
  }
  for (RunInfo& run : runs_) run.complete = true;
}

BaseAndNew<ResultFile> PairedRun::results() const {
  BaseAndNew<ResultFile> files;
  for (const std::size_t side : {0, 1}) {
    files[side].run = runs_[side];
    for (const auto& [id, runner] : runners_[side]) files[side].devices.push_back(runner.device());
    for (const PairedCase& each : cases_) {
      if (const std::optional<Record> record = each.records()[side]) files[side].results.push_back(*record);
    }
  }
  return files;
}

}  // namespace ffnbench
