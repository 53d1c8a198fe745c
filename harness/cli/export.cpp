#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <iostream>

#include "cli/commands.h"
#include "cli/markdown.h"
#include "cli/reading.h"
#include "cli/record_columns.h"
#include "results/csv.h"
#include "results/device_run.h"
#include "results/exports.h"
#include "results/json.h"
#include "results/parts.h"
#include "support/input_error.h"

namespace ffnbench::cli {
namespace {

enum class ExportFormat { csv, markdown, gbench, github_action_benchmark };

std::vector<Column> columns_of(const Records& records) {
  const auto notes = [](const Record* record) { return fmt::to_string(fmt::join(notes_on(*record), "; ")); };
  std::vector<Column> columns = figure_columns(records);
  columns.insert(columns.begin(), column_of("case", Align::left, records, std::mem_fn(&Record::id)));
  columns.push_back(column_of("notes", Align::left, records, notes));
  return columns;
}

void print_markdown(std::ostream& out, const std::vector<DeviceRun>& runs) {
  for (const DeviceRun& each : runs) {
    if (each.records.empty()) continue;
    const RunInfo& run = each.run();
    const std::string title = fmt::format(
        "{}, {}, on {} at {}{}{}", each.device->name, marked(each.device->id, each.device->software), run.host,
        run.start_time, run.label ? fmt::format(", \"{}\"", *run.label) : "", shortfall_of(*each.source));
    out << "### " << markdown_text(title) << "\n\n";
    print_markdown_table(out, columns_of(each.records));
    out << '\n';
  }
  out << kOneBlock;
}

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
    case ExportFormat::markdown: print_markdown(std::cout, runs); break;
    case ExportFormat::gbench: print_series(to_gbench, series_by_backend(runs)); break;
    case ExportFormat::github_action_benchmark: print_series(to_action_rows, series_by_hardware(runs)); break;
  }
  return 0;
}

}  // namespace ffnbench::cli
