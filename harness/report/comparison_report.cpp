#include "report/comparison_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "report/markdown.h"
#include "support/enum_name.h"
#include "support/json.h"
#include "support/text.h"

namespace ffnbench {
namespace {

using Lines = std::vector<std::string>;

struct Section {
  std::string title;
  Lines items;
};

std::string words_for(auto verdict) {
  std::string words(name_of(verdict));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string format_ratio(double ratio) { return fmt::format(fmt::runtime(ratio < 1000 ? "{:.3f}" : "{:.3g}"), ratio); }

std::string latency_or_status(const CaseSide& side) {
  if (side.latency_us) return format_latency(*side.latency_us);
  return side.status ? std::string(name_of(*side.status)) : "-";
}

std::string rounds_of(const CaseComparison& row) {
  if (!row.base.rounds || !row.next.rounds) return "";
  if (row.base.rounds == row.next.rounds) return fmt::to_string(*row.base.rounds);
  return fmt::format("{}, {}", *row.base.rounds, *row.next.rounds);
}

std::vector<Column> columns_of(const Comparison& comparison) {
  std::vector<Column> columns;
  const auto add = [&](const char* heading, Align align, auto text_of) {
    columns.push_back(column_of(heading, align, comparison.cases, text_of));
  };
  using Row = const CaseComparison&;
  add("verdict", Align::left, [](Row row) { return words_for(row.verdict); });
  add("ratio", Align::right, [](Row row) { return row.ratio ? format_ratio(*row.ratio) : ""; });
  add("interval", Align::right, [](Row row) {
    return row.ratio_low && row.ratio_high ? format_ratio(*row.ratio_low) + " to " + format_ratio(*row.ratio_high) : "";
  });
  add("base", Align::right, [](Row row) { return latency_or_status(row.base); });
  add("new", Align::right, [](Row row) { return latency_or_status(row.next); });
  add("rounds", Align::right, rounds_of);
  add("probe", Align::right, [](Row row) { return row.probe_ratio ? format_ratio(*row.probe_ratio) : ""; });
  if (comparison.devices.size() > 1)
    add("device", Align::left, [](Row row) { return marked(row.device, row.software); });
  add("case", Align::left, [](Row row) { return row.id; });
  add("reason", Align::left, [](Row row) { return row.reason.value_or(""); });
  return columns;
}

std::string change_of(const std::optional<std::string>& base, const std::optional<std::string>& next) {
  return fmt::format("{} → {}", base.value_or("none"), next.value_or("none"));
}

std::vector<Section> sections_of(const Comparison& comparison) {
  std::vector<Section> sections;
  for (const auto& [info, base_file, new_file, differences] : comparison.devices) {
    Section& section = sections.emplace_back();
    section.title =
        fmt::format("Device {}, {}: {}", marked(info.id, info.software), info.name, change_of(base_file, new_file));
    for (const auto& [what, base, next] : differences) section.items.push_back(what + ": " + change_of(base, next));
  }
  Section changed{"Other implementations:", {}};
  for (const CaseComparison& row : comparison.cases) {
    if (!row.ratio || row.base.implementation == row.next.implementation) continue;
    changed.items.push_back(
        fmt::format("{} {}: {}", row.device, row.id, change_of(row.base.implementation, row.next.implementation)));
  }
  if (!changed.items.empty()) sections.push_back(std::move(changed));
  return sections;
}

std::string headline_of(const Comparison& comparison) {
  std::map<CaseVerdict, std::size_t> counts;
  for (const CaseComparison& row : comparison.cases) ++counts[row.verdict];
  Lines parts;
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, words_for(verdict)));
  const char* outcome = comparison.verdict == GateVerdict::regression  ? "Regression"
                        : comparison.verdict == GateVerdict::too_noisy ? "Too noisy to tell"
                                                                       : "No regression";
  return fmt::format("{} at a threshold of {:.10g}%: {}", outcome, comparison.criteria.threshold * 100,
                     fmt::join(parts, ", "));
}

Lines summary_of(const Comparison& comparison) {
  if (!comparison.geometric_mean) return comparison.warnings;
  const Criteria& criteria = comparison.criteria;
  Lines lines = {fmt::format("A ratio is NEW's time over BASE's{}. The intervals hold together with {:g}% confidence.",
                             criteria.paired ? ", from alternating rounds" : "", criteria.confidence() * 100)};
  lines.insert(lines.end(), comparison.warnings.begin(), comparison.warnings.end());
  lines.push_back(fmt::format("Geometric mean of {}: {} ({})", format_counted(criteria.cases, "ratio"),
                              format_ratio(*comparison.geometric_mean), format_change(*comparison.geometric_mean)));
  return lines;
}

void print_text(std::ostream& out, const Comparison& comparison) {
  for (const auto& [title, items] : sections_of(comparison)) {
    out << printable(title) << '\n';
    for (const std::string& item : items) out << "  " << printable(item) << '\n';
  }
  out << '\n';
  print_table(out, columns_of(comparison), {"probe", "rounds"});
  out << '\n';
  for (const std::string& line : summary_of(comparison)) out << line << '\n';
  out << headline_of(comparison) << '\n';
}

void print_markdown(std::ostream& out, const Comparison& comparison) {
  out << "### " << headline_of(comparison) << "\n\n";
  for (const auto& [title, items] : sections_of(comparison)) {
    out << markdown_text(title) << "\n\n";
    for (const std::string& item : items) out << "- " << markdown_text(item) << '\n';
    if (!items.empty()) out << '\n';
  }
  print_markdown_table(out, columns_of(comparison));
  for (const std::string& line : summary_of(comparison)) out << '\n' << line << '\n';
}

}  // namespace

void print_comparison(std::ostream& out, const Comparison& comparison, ReportFormat format) {
  switch (format) {
    case ReportFormat::text: print_text(out, comparison); break;
    case ReportFormat::markdown: print_markdown(out, comparison); break;
    case ReportFormat::json: out << to_json_document(comparison); break;
  }
}

}  // namespace ffnbench
