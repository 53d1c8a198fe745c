#include "runner/resume.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "results/device_run.h"
#include "results/differences.h"
#include "support/input_error.h"

namespace ffnbench {
namespace {

using CaseKey = std::pair<std::string, std::string>;  // device and id

CaseKey key_of(const Record& record) { return {record.device, record.id}; }

Facts resumable_facts(const ResultFile& file) {
  Facts facts = conditions_of(file);
  if (file.run.build_id) facts["build"] = *file.run.build_id;
  if (file.run.shard) facts["shard"] = fmt::format("{}/{}", file.run.shard->index, file.run.shard->count);
  return facts;
}

[[noreturn]] void refuse(const LoadedResults& earlier, std::string_view problem) {
  throw InputError(
      fmt::format("--resume: {} {}; repeat its command ({}) on its devices and build, or choose another name",
                  earlier.path.string(), problem, earlier.file.run.command));
}

void require_same_conditions(const LoadedResults& earlier, const RunInfo& run,
                             const std::vector<DeviceSchedule>& schedule) {
  ResultFile now{.run = run, .devices = {}, .results = {}};
  for (const DeviceSchedule& entry : schedule) now.devices.push_back({entry.device});
  std::vector<std::string> changes;
  for (const auto& [what, was, is] : list_differences(resumable_facts(earlier.file), resumable_facts(now))) {
    changes.push_back(fmt::format("{} was {} and is now {}", what, was.value_or("none"), is.value_or("none")));
  }
  if (!changes.empty()) refuse(earlier, fmt::format("was measured otherwise: {}", fmt::join(changes, ", ")));
}

std::vector<Warning> failures_of(const Record& record) {
  std::vector<Warning> failures = record.warnings;
  std::erase_if(failures, [](const Warning& warning) { return warning.kind != WarningKind::earlier_failure; });
  const Warning latest = make_warning(WarningKind::earlier_failure, outcome_of(record));
  if (is_failure(record.status) && std::ranges::count(failures, latest) == 0) failures.push_back(latest);
  return failures;
}

// Adds the journal's entries for a case that has a record, and moves its job past the rounds that are done.
void take_over(RunStart& start, Job& job, const Record& record, const UnfinishedCase* unfinished) {
  const int wanted = start.run.rounds.value_or(1);
  if (unfinished != nullptr) {
    job.first_round = unfinished->rounds_done;
    if (job.first_round > 0) job.picks = unfinished->picks;
    for (int round = 0; const Record& each : unfinished->rounds) {
      start.entries.push_back({.position = job.position,
                               .round = round,
                               .result = each,
                               .picks = unfinished->picks,
                               .provisional = round >= unfinished->rounds_done});
      ++round;
    }
  } else {
    job.is_retry = is_failure(record.status);
    const bool lacks_rounds = is_ok(&record) && rounds_in(record) < wanted;
    job.first_round = job.is_retry || lacks_rounds ? 0 : wanted;
    start.entries.push_back({.position = job.position, .result = record, .provisional = lacks_rounds});
  }
  if (job.first_round == 0) job.earlier_failures = failures_of(record);
}

}  // namespace

RunStart start_afresh(const RunInfo& run, std::vector<DeviceSchedule> schedule) {
  RunStart start{run, run, {{.run = run}}, std::move(schedule)};
  for (const DeviceSchedule& entry : start.schedule) start.entries.push_back({.device = MeasuredDevice{entry.device}});
  return start;
}

RunStart resume(const LoadedResults& earlier, RunInfo run, std::vector<DeviceSchedule> schedule) {
  require_same_conditions(earlier, run, schedule);
  require_consistent(earlier);
  std::map<CaseKey, const Record*> records;
  for (const Record& record : earlier.file.results) records[key_of(record)] = &record;
  std::map<CaseKey, const UnfinishedCase*> unfinished;
  if (earlier.file.unfinished) {
    for (const UnfinishedCase& each : *earlier.file.unfinished) unfinished[key_of(each.rounds.front())] = &each;
  }

  RunStart start{std::move(run), earlier.file.run, {}, std::move(schedule)};
  for (const MeasuredDevice& device : earlier.file.devices) start.entries.push_back({.device = device});
  bool adds_cases = false;
  for (auto& [device, jobs] : start.schedule) {
    for (Job& job : jobs) {
      const auto found = records.extract({device.id, case_id(job.spec)});
      if (found) take_over(start, job, *found.mapped(), unfinished[found.key()]);
      adds_cases |= found.empty();
    }
    std::erase_if(jobs, [&](const Job& job) { return job.first_round >= start.run.rounds.value_or(1); });
  }
  if (!records.empty()) {
    const auto& [device, id] = records.begin()->first;
    refuse(earlier, fmt::format("has {} on {}, which this sweep lacks", id, device));
  }

  if (adds_cases) start.saved_run.command = start.run.command;  // the sweep may have grown
  start.saved_run.complete = false;
  start.entries.insert(start.entries.begin(), {.run = start.saved_run});
  return start;
}

}  // namespace ffnbench
