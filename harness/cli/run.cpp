#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/results_table.h"
#include "cli/saving.h"
#include "results/json.h"
#include "results/messages.h"
#include "runner/interruption.h"
#include "runner/inventory.h"
#include "runner/run_info.h"
#include "runner/runner.h"
#include "support/files.h"
#include "support/input_error.h"

namespace ffnbench::cli {
namespace {

constexpr int kFailed = 1;

std::vector<DeviceSchedule> schedule_here(const Plan& plan) {
  std::vector<DeviceSchedule> schedule = make_schedule(plan, take_inventory(plan.devices()));
  if (schedule.empty()) throw std::runtime_error("there is no device to measure; `ffnbench devices` says why");
  return schedule;
}

void check_dump(const RunOptions& options, const std::vector<DeviceSchedule>& schedule) {
  if (!options.dump) return;
  if (schedule.size() > 1 || schedule.front().jobs.size() > 1) {
    throw InputError(
        "--dump: saves one case, and this run has more; give one device, and one value for --batch and "
        "every other axis");
  }
  if (!is_utf8(*options.dump)) throw InputError("--dump: the path is not UTF-8; choose another folder");
  require_writable_folder(*options.dump, "--dump");
}

// False, after saying why, if a dump was asked for and the folder does not hold this case's.
bool dumped(const RunOptions& options, const std::vector<Record>& records) {
  if (!options.dump) return true;
  const auto failed = [](const std::string& warning) { return warning.starts_with(kDumpFailed); };
  const bool ran = !records.empty() && (records[0].status == Status::ok || records[0].status == Status::wrong);
  if (ran && std::ranges::none_of(records[0].warnings, failed)) return true;
  std::cerr << fmt::format("ffnbench: {} holds no dump of this case\n", *options.dump);
  return false;
}

int exit_code(const std::vector<Record>& records) {
  const auto failed = std::ranges::count_if(records, is_failure, &Record::status);
  const bool measured = std::ranges::count(records, Status::ok, &Record::status) > 0;
  if (failed > 0) std::cerr << fmt::format("ffnbench: {} of {} cases failed\n", failed, records.size());
  if (failed == 0 && !measured) std::cerr << "ffnbench: no case could be measured\n";
  return failed == 0 && measured ? 0 : kFailed;
}

}  // namespace

int run(const Invocation& invocation) {
  const Plan plan = plan_command(invocation.scenario, invocation.flags);
  const std::vector<DeviceSchedule> schedule = schedule_here(plan);
  check_dump(plan.options, schedule);
  const RunInfo info = describe_run(plan.options, invocation.arguments);
  catch_interruptions();
  RunOutput output(plan.options.output, plan.options.overwrite, info);
  for (const BudgetPair& pair : plan.pairs) std::cout << describe(pair) << '\n';
  std::cout.flush();

  const bool journalled = writes([&] {
    try {
      Progress progress(schedule, plan.options.rounds);
      run_schedule(schedule, plan.options, info, output, progress);
    } catch (const Interrupted&) {
      std::cerr << "ffnbench: interrupted; keeping the cases that finished\n";
    }
  });
  std::vector<LoadedResults> results;
  const ResultFile& file = results.emplace_back(output.path(".json"), output.results()).file;
  bool replaced = false;
  const bool saved = writes([&] { replaced = output.save(file); });

  print_results(std::cout, results);
  std::cout.flush();
  if (replaced) report_saved(output);
  if (!saved)
    std::cerr << fmt::format("What was measured is in {}, which `ffnbench show` reads\n", output.path(".jsonl"));
  if (!file.run.complete && interrupting_signal() != 0) return kSignalOffset + interrupting_signal();
  const int code = exit_code(file.results);
  return dumped(plan.options, file.results) && journalled && saved ? code : kFailed;
}

}  // namespace ffnbench::cli
