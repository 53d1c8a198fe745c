#include "cli/paired.h"

#include <fmt/format.h>

#include <iostream>

#include "cli/saving.h"
#include "runner/interruption.h"
#include "runner/paired_run.h"
#include "runner/run_info.h"
#include "runner/run_output.h"
#include "scenario/numbers.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

constexpr double kDefaultTimeLimitSeconds = 300;

Plan plan_of(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.results;
  if (words.size() < 2 || words.size() > 3) {
    throw InputError("compare --paired takes two ffnbench programs, BASE and NEW, and then a scenario if you like");
  }
  Plan plan = plan_command(words.size() == 3 ? std::optional(words[2]) : std::nullopt, invocation.flags);
  if (plan.options.dump) throw InputError("--dump: is for `ffnbench run`, which has one build to dump");
  if (plan.options.if_taken == IfTaken::resume)
    throw InputError("--resume: is for `ffnbench run`; paired rounds cannot be continued");
  return plan;
}

void report_round(int round, std::size_t cases) {
  std::cerr << fmt::format("Round {}: {}\n", round + 1, format_counted(cases, "case"));
}

}  // namespace

Comparison compare_builds(const Invocation& invocation, double threshold, bool& saved) {
  const Plan plan = plan_of(invocation);
  const Setting* limit = invocation.flags.find("time-limit");
  const double time_limit_s = limit != nullptr ? parse_seconds(*limit) : kDefaultTimeLimitSeconds;
  const RunInfo info = describe_run(plan.options, invocation.arguments);
  catch_interruptions();
  const BaseAndNew<Rival> rivals = {Rival(invocation.results[0]), Rival(invocation.results[1])};
  PairedRun run(rivals, plan, info);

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
      sides[side].push_back({rivals[side].program(), files[side]});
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

}  // namespace ffnbench::cli
