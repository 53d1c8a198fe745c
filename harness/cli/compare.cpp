#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <iostream>

#include "cli/commands.h"
#include "report/comparison_report.h"
#include "report/reading.h"
#include "report/saving.h"
#include "runner/paired_run.h"
#include "runner/run_info.h"
#include "runner/run_output.h"
#include "scenario/numbers.h"
#include "support/input_error.h"
#include "support/interruption.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

// A bare 0.5 could mean half or half a percent, so the sign is required.
double parse_threshold(const Setting* setting) {
  if (setting == nullptr) return Criteria().threshold;
  const std::string_view text = trim(setting->text);
  double percent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), percent);
  if (error != std::errc() || trim({end, text.end()}) != "%" || !std::isfinite(percent) || percent < 0) {
    setting->refuse(fmt::format("\"{}\" is not a percentage; write it as in 5% or 2.5%", setting->text));
  }
  return percent / 100;
}

Comparison compare_files(const Invocation& invocation, double threshold) {
  const auto refuse_flag = [&](std::string_view name) {
    if (const Setting* flag = invocation.flags.find(name)) flag->refuse("is for measuring, and needs --paired");
  };
  refuse_flag("time-limit");
  for (const Key& key : all_keys()) {
    if (key.scope == Scope::run) refuse_flag(key.name);
  }
  if (invocation.results.size() != 2) {
    throw InputError("compare takes BASE and NEW, each one result file or one folder of them");
  }
  const std::vector<LoadedResults> base = load_filtered({invocation.results[0]}, invocation.flags);
  return compare_results(base, load_filtered({invocation.results[1]}, invocation.flags), threshold);
}

constexpr double kDefaultTimeLimitSeconds = 300;

RunPlan plan_of(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.results;
  if (words.size() < 2 || words.size() > 3) {
    throw InputError("compare --paired takes two ffnbench programs, BASE and NEW, and then a scenario if you like");
  }
  RunPlan plan = plan_command(words.size() == 3 ? std::optional(words[2]) : std::nullopt, invocation.flags);
  if (plan.options.dump) throw InputError("--dump: is for `ffnbench run`, which has one build to dump");
  if (plan.options.if_taken == IfTaken::resume)
    throw InputError("--resume: is for `ffnbench run`; paired rounds cannot be continued");
  return plan;
}

void report_round(int round, std::size_t cases) {
  std::cerr << fmt::format("Round {}: {}\n", round + 1, format_counted(cases, "case"));
}

// Measures the two builds, with progress on stderr. Clears `saved`, after saying why, if files were asked for and could
// not be written.
Comparison compare_builds(const Invocation& invocation, double threshold, bool& saved) {
  const RunPlan plan = plan_of(invocation);
  const Setting* limit = invocation.flags.find("time-limit");
  const double time_limit_s = limit != nullptr ? parse_seconds(*limit) : kDefaultTimeLimitSeconds;
  const RunInfo info = describe_run(plan.options, invocation.arguments);
  catch_interruptions();
  const BaseAndNew<OtherBuild> builds = {OtherBuild(invocation.results[0]), OtherBuild(invocation.results[1])};
  PairedRun run(builds, plan, info);

  BaseAndNew<std::optional<RunOutput>> outputs;
  if (plan.options.output) {
    const std::filesystem::path folder = *plan.options.output;
    outputs[0].emplace(folder / "base", plan.options.if_taken, info);
    outputs[1].emplace(folder / "new", plan.options.if_taken, info);
  }
  const auto save = [&] {
    const BaseAndNew<ResultFile> files = run.results();
    BaseAndNew<std::vector<LoadedResults>> sides;
    for (const std::size_t side : {0, 1}) {
      std::optional<RunOutput>& output = outputs[side];
      saved &= writes([&] {
        if (output && output->save(files[side])) report_saved(*output);
      });
      sides[side].push_back({builds[side].program(), files[side]});
    }
    return sides;
  };
  try {
    run.measure(threshold, time_limit_s, report_round);
  } catch (const Interrupted&) {
    save();
    throw;
  }
  const auto [base, next] = save();
  return compare_results(base, next, threshold);
}

int exit_code(GateVerdict verdict) {
  constexpr int kRegression = 1;
  constexpr int kTooNoisy = 3;
  return verdict == GateVerdict::regression ? kRegression : verdict == GateVerdict::too_noisy ? kTooNoisy : 0;
}

}  // namespace

int compare(const Invocation& invocation) {
  const double threshold = parse_threshold(invocation.flags.find("threshold"));
  const Setting* named = invocation.flags.find("format");
  const ReportFormat format = named != nullptr ? parse_format<ReportFormat>(*named) : ReportFormat::text;
  try {
    bool saved = true;
    const Comparison comparison =
        invocation.paired ? compare_builds(invocation, threshold, saved) : compare_files(invocation, threshold);
    print_comparison(std::cout, comparison, format);
    return saved ? exit_code(comparison.verdict) : 1;
  } catch (const Interrupted&) {
    std::cerr << "ffnbench: interrupted, so there is no verdict\n";
    return kSignalOffset + interrupting_signal();
  }
}

}  // namespace ffnbench::cli
