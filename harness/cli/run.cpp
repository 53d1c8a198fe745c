#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "cli/commands.h"
#include "report/progress.h"
#include "report/results_table.h"
#include "report/saving.h"
#include "runner/inventory.h"
#include "runner/run_info.h"
#include "runner/runner.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/interruption.h"
#include "support/text.h"
#include "support/unicode.h"

namespace ffnbench::cli {
namespace {

constexpr int kFailed = 1;

std::vector<DeviceSchedule> schedule_here(const RunPlan& plan) {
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
  const bool ran = !records.empty() && (records[0].status == Status::ok || records[0].status == Status::wrong);
  if (ran && std::ranges::count(records[0].warnings, WarningKind::dump_failed, &Warning::kind) == 0) return true;
  std::cerr << fmt::format("ffnbench: {} holds no dump of this case\n", *options.dump);
  return false;
}

RunStart start_of(const RunOptions& options, const RunInfo& info, const std::vector<DeviceSchedule>& schedule,
                  const RunOutput& output) {
  if (options.if_taken != IfTaken::resume) return start_afresh(info, schedule);
  const std::optional<LoadedResults> earlier = output.earlier_results();
  if (!earlier) {
    std::cerr << fmt::format("There is no {} to resume, so this run starts it\n", output.path(".json"));
    return start_afresh(info, schedule);
  }
  RunStart start = resume(*earlier, info, schedule);
  std::size_t left = 0;
  for (const DeviceSchedule& entry : start.schedule) left += entry.jobs.size();
  std::cerr << fmt::format("Resuming {}: {} to go\n", earlier->path.string(), format_counted(left, "case"));
  return start;
}

int exit_code(const ResultFile& file) {
  const std::vector<Record>& records = file.results;
  if (records.empty() && file.run.complete) {
    std::cerr << "This part is empty: the sweep has fewer cases than parts\n";
    return 0;
  }
  const auto failed = std::ranges::count_if(records, is_failure, &Record::status);
  const bool measured = std::ranges::count(records, Status::ok, &Record::status) > 0;
  if (failed > 0) std::cerr << fmt::format("ffnbench: {} of {} cases failed\n", failed, records.size());
  if (failed == 0 && !measured) std::cerr << "ffnbench: no case could be measured\n";
  return failed == 0 && measured ? 0 : kFailed;
}

}  // namespace

int run(const Invocation& invocation) {
  const RunPlan plan = plan_command(invocation.scenario, invocation.flags);
  const std::vector<DeviceSchedule> schedule = schedule_here(plan);
  check_dump(plan.options, schedule);
  RunInfo info = describe_run(plan.options, invocation.arguments);
  info.build_id = identify_build(schedule);
  catch_interruptions();
  RunOutput output(plan.options.output, plan.options.if_taken, info);
  RunStart start = start_of(plan.options, info, schedule, output);
  output.start(std::exchange(start.entries, {}));
  for (const BudgetPair& pair : plan.pairs) std::cout << describe(pair) << '\n';
  std::cout.flush();

  const bool journalled = writes([&] {
    try {
      ProgressDisplay progress(start.schedule, plan.options);
      run_schedule(start, plan.options, output, progress);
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
  if (!file.run.complete && (replaced || !saved)) {
    std::cerr << fmt::format("The run is incomplete; to finish it, repeat it with --resume -o {}\n",
                             shell_word(output.path(".json")));
  }
  if (!file.run.complete && interrupting_signal() != 0) return kSignalOffset + interrupting_signal();
  const int code = exit_code(file);
  return dumped(plan.options, file.results) && journalled && saved ? code : kFailed;
}

}  // namespace ffnbench::cli
