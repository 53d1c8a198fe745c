#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "report/exports.h"
#include "report/reading.h"
#include "report/results_markdown.h"
#include "report/text_table.h"
#include "results/csv.h"
#include "results/device_run.h"
#include "support/input_error.h"
#include "support/json.h"

namespace ffnbench::cli {
namespace {

enum class ExportFormat { csv, markdown, gbench, github_action_benchmark };

// The tools would pass over a missing case in silence.
void print_series(const auto& document, const std::vector<Series>& series) {
  if (std::ranges::none_of(series, is_ok, &Series::record))
    throw InputError("no case in these results is ok, so there is no time to export");
  for (const Series& each : series) {
    if (!is_ok(each.record))
      std::cerr << printable(fmt::format("ffnbench: {} has no time: {}", each.name, outcome_of(*each.record))) << '\n';
  }
  std::cout << to_json_document(document(series));
}

}  // namespace

int export_results(const Invocation& invocation) {
  const Setting* named = invocation.flags.find("format");
  if (named == nullptr)
    throw InputError("--format is required; choose from csv, markdown, gbench, github-action-benchmark");
  const auto format = parse_format<ExportFormat>(*named);
  const std::vector<LoadedResults> results = load_filtered(invocation.results, invocation.flags);
  const std::vector<DeviceRun> runs = device_runs(results);
  switch (format) {
    case ExportFormat::csv: std::cout << to_csv(runs); break;
    case ExportFormat::markdown: print_results_markdown(std::cout, runs); break;
    case ExportFormat::gbench: print_series(to_gbench, series_by_backend(runs)); break;
    case ExportFormat::github_action_benchmark: print_series(to_action_rows, series_by_hardware(runs)); break;
  }
  return 0;
}

}  // namespace ffnbench::cli
