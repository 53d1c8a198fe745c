#include "report/results_markdown.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <ostream>

#include "report/markdown.h"
#include "report/record_columns.h"
#include "results/parts.h"

namespace ffnbench {
namespace {

std::vector<Column> columns_of(const Records& records) {
  const auto notes = [](const Record* record) { return fmt::to_string(fmt::join(notes_on(*record), "; ")); };
  std::vector<Column> columns = figure_columns(records);
  columns.insert(columns.begin(), column_of("case", Align::left, records, std::mem_fn(&Record::id)));
  columns.push_back(column_of("notes", Align::left, records, notes));
  return columns;
}

}  // namespace

void print_results_markdown(std::ostream& out, const std::vector<DeviceRun>& runs) {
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

}  // namespace ffnbench
