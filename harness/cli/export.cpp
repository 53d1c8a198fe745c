#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "cli/markdown.h"
#include "cli/reading.h"
#include "results/csv.h"
#include "results/device_run.h"
#include "results/exports.h"
#include "results/json.h"
#include "results/parts.h"
#include "support/input_error.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

enum class ExportFormat { csv, markdown, gbench, github_action_benchmark };

std::string notes_on(const Record& record) {
  std::vector<std::string> notes = record.warnings;
  if (record.message) notes.insert(notes.begin(), *record.message);
  return fmt::to_string(fmt::join(notes, "; "));
}

std::vector<Column> columns_of(const std::vector<const Record*>& records) {
  std::vector<Column> columns = {{"case", Align::left}, {"latency"}};
  Column notes{"notes", Align::left};
  for (const Record* record : records) {
    columns[0].cells.push_back(record->id);
    columns[1].cells.push_back(is_ok(record) ? format_latency(record->latency_us.value_or(0))
                                             : std::string(name_of(record->status)));
    notes.cells.push_back(notes_on(*record));
  }
  const auto add = [&](const char* heading, auto Record::* field, auto format) {
    Column& column = columns.emplace_back(heading);
    for (const Record* record : records) {
      const auto& value = record->*field;
      column.cells.push_back(value ? format(static_cast<double>(*value)) : "");
    }
  };
  const auto percent = [](double share) { return fmt::format("{:.0f}%", share * 100); };
  add("noise", &Record::noise, percent);
  add("tokens/s", &Record::tokens_per_s, format_count);
  add("TFLOP/s", &Record::tflops, format_number);
  add("GB/s", &Record::gb_per_s, format_number);
  add("of limit", &Record::efficiency, percent);
  add("memory", &Record::memory_bytes, format_bytes);
  columns.push_back(std::move(notes));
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
  out << "Latency and tokens/s are through one block, not a whole model.\n";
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
