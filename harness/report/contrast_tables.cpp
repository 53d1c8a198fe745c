#include "report/contrast_tables.h"

#include <fmt/format.h>

#include <ostream>

#include "analysis/contrasts.h"
#include "report/case_columns.h"
#include "spec/cost.h"
#include "support/text.h"

namespace ffnbench {
namespace {

struct Row {
  const Record& record;
  const Record& base;

  bool is_base() const { return &record == &base; }
};

double latency_us(const Record& record) { return record.latency_us.value_or(0); }

double ps_per_parameter(const Record& record) {
  return latency_us(record) * 1e6 / static_cast<double>(parameter_count(record.spec));
}

// A mismatch that rounding left reads best as a share, and a larger block as a multiple.
std::string weights_against_base(const Row& row, bool same_budget) {
  if (row.is_base()) return "";
  const double ratio = weight_ratio(row.record, row.base);
  return same_budget ? format_change(ratio) : format_number(ratio) + "×";
}

std::string verdict(const Row& row, double (*time_of)(const Record&)) {
  if (row.is_base()) return "";
  const double ratio = time_of(row.record) / time_of(row.base);
  return is_tie(ratio, row.record, row.base) ? "tie" : format_number(ratio) + "×";
}

void print_contrast_table(std::ostream& out, const std::string& title, const std::vector<Contrast>& contrasts,
                          bool same_budget) {
  if (contrasts.empty()) return;
  std::vector<Row> rows;
  std::vector<Case> cases;
  for (const Contrast& contrast : contrasts) {
    for (const Record* record : contrast) {
      rows.push_back({*record, *contrast.front()});
      cases.push_back(record->spec);
    }
  }
  auto [columns, common] = case_columns(cases);
  const auto add = [&](const char* heading, auto text_of) {
    columns.push_back(column_of(heading, Align::right, rows, text_of));
  };
  add("parameters", [](const Row& row) { return format_count(static_cast<double>(row.record.parameters)); });
  add("FLOPs", [](const Row& row) { return format_count(static_cast<double>(row.record.flops)); });
  add("latency", [](const Row& row) { return format_latency(latency_us(row.record)); });
  add("memory", [](const Row& row) {
    return row.record.memory_bytes ? format_bytes(static_cast<double>(*row.record.memory_bytes)) : "";
  });
  add("ps/param", [](const Row& row) { return format_number(ps_per_parameter(row.record)); });
  add("weights", [&](const Row& row) { return weights_against_base(row, same_budget); });
  add("time", [](const Row& row) { return verdict(row, latency_us); });
  add("time/param", [](const Row& row) { return verdict(row, ps_per_parameter); });
  out << '\n' << title << '\n' << common << '\n';
  print_table(out, std::move(columns), {"ps/param", "FLOPs", "memory"});
}

}  // namespace

void print_contrasts(std::ostream& out, const std::vector<const Record*>& records, std::string_view where) {
  const auto [equal_budget, equal_width, across_widths] = find_contrasts(records);
  print_contrast_table(out, fmt::format("Plain against gated at equal parameters{}", where), equal_budget, true);
  print_contrast_table(out, fmt::format("Plain against gated at equal width{}", where), equal_width, false);
  print_contrast_table(out, fmt::format("One block across widths{}", where), across_widths, false);
  if (equal_budget.empty() && equal_width.empty() && across_widths.empty()) return;
  out << "\nThe last three columns are relative to the first row of a group. A tie is within the noise.\n";
}

}  // namespace ffnbench
