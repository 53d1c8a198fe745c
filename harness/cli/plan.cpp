#include <fmt/format.h>

#include <iostream>

#include "cli/commands.h"
#include "report/case_columns.h"
#include "results/json.h"
#include "runner/inventory.h"
#include "scenario/run_plan.h"
#include "spec/cost.h"
#include "support/text.h"

namespace ffnbench::cli {

int plan(const Invocation& invocation) {
  const RunPlan planned = plan_command(invocation.scenario, invocation.flags);
  check_backend_names(planned.devices());
  const std::vector<Case> cases = planned.cases();
  for (const BudgetPair& pair : planned.pairs) (invocation.json ? std::cerr : std::cout) << describe(pair) << '\n';
  if (invocation.json) {
    write_plan_json(std::cout, cases);
    return 0;
  }

  if (cases.empty()) {
    std::cout << "0 cases: the sweep has fewer cases than parts\n";
    return 0;
  }
  auto [columns, common] = case_columns(cases);
  const auto add = [&](const char* heading, auto count_of, auto format) {
    const auto text_of = [&](const Case& spec) { return format(static_cast<double>(count_of(spec))); };
    columns.push_back(column_of(heading, Align::right, cases, text_of));
  };
  add("parameters", parameter_count, format_count);
  add("FLOPs", flop_count, format_count);
  add("weights", weight_bytes, format_bytes);
  std::cout << common << '\n';
  print_table(std::cout, std::move(columns));
  const double least_s = static_cast<double>(cases.size()) * planned.options.rounds * planned.options.time_s;
  std::cout << fmt::format("\n{}; at least {} on each device, and more for set-up, tuning and warm-up\n",
                           format_counted(cases.size(), "case"), format_duration(least_s));
  return 0;
}

}  // namespace ffnbench::cli
