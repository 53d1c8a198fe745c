#include "report/results_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <ostream>
#include <set>

#include "analysis/lineup.h"
#include "report/case_columns.h"
#include "report/contrast_tables.h"
#include "report/record_columns.h"
#include "report/text_table.h"
#include "results/parts.h"
#include "results/statistics.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench {
namespace {

// Numbered remarks under a table. Each text appears once, however many rows it applies to.
class Notes {
 public:
  Column column(const char* heading, const Records& records) {
    return column_of(heading, Align::left, records,
                     [&](const Record* record) { return record != nullptr ? marks_for(*record) : ""; });
  }

  void print(std::ostream& out) const {
    for (std::size_t i = 0; i < texts_.size(); ++i) out << fmt::format("[{}] {}\n", i + 1, printable(texts_[i]));
  }

 private:
  std::string marks_for(const Record& record) {
    std::vector<std::size_t> numbers;
    for (const std::string& note : notes_on(record)) numbers.push_back(number_of(note));
    return numbers.empty() ? "" : fmt::format("[{}]", fmt::join(numbers, ","));
  }

  std::size_t number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size() + 1);
    if (is_new) texts_.push_back(text);
    return entry->second;
  }

  std::vector<std::string> texts_;
  std::map<std::string, std::size_t> numbers_;
};

std::string title_of(const Contender& contender) {
  const DeviceInfo& device = contender.info();
  const RunInfo& run = contender.first().file.run;
  std::set<std::string> shortfalls;
  for (const Contender::Source& source : contender.sources) shortfalls.insert(shortfall_of(*source.results));
  return printable(fmt::format("{} ({}{}) on {}{}{}", device.name, device.id,
                               device.software ? ", software device" : "", run.host,
                               run.label ? fmt::format(", \"{}\"", *run.label) : "", fmt::join(shortfalls, "")));
}

// "memory 55.3 GB/s, bf16 1.15 TFLOP/s"
std::string rates_of(const Ceilings& ceilings) {
  std::vector<std::string> rates;
  if (ceilings.read_gb_per_s) rates.push_back(fmt::format("memory {} GB/s", format_number(*ceilings.read_gb_per_s)));
  for (const auto& [precision, tflops] : ceilings.peak_tflops) {
    rates.push_back(fmt::format("{} {} TFLOP/s", name_of(precision), format_number(tflops)));
  }
  return fmt::to_string(fmt::join(rates, ", "));
}

void print_ceilings(std::ostream& out, const Contender& contender, std::string_view indent) {
  for (const auto& [results, device] : contender.sources) {
    const std::string file = contender.sources.size() > 1 ? printable(" in " + results->path.string()) : "";
    for (const Ceilings& ceilings : device->ceilings) {
      const std::string threads = ceilings.threads ? " on " + format_counted(*ceilings.threads, "thread") : "";
      const std::string rates = rates_of(ceilings);
      if (!rates.empty()) out << fmt::format("{}Measured limits{}{}: {}\n", indent, threads, file, rates);
    }
  }
}

// A, B, … Z, AA, AB, …
std::string letter(std::size_t index) {
  return (index >= 26 ? letter(index / 26 - 1) : "") + static_cast<char>('A' + index % 26);
}

// A row for each case, with each contender's record of it or null.
struct Grid {
  std::vector<Case> cases;
  std::vector<Records> rows;
};

Grid make_grid(const std::vector<Contender>& contenders) {
  Grid grid;
  std::map<std::string_view, std::size_t> row_of;
  for (std::size_t column = 0; column < contenders.size(); ++column) {
    for (const Record* record : contenders[column].records) {
      const auto [entry, is_new] = row_of.try_emplace(record->id, grid.rows.size());
      if (is_new) {
        Case& spec = grid.cases.emplace_back(record->spec);
        if (case_id(spec) != record->id) spec.threads.reset();  // a default count differs between machines
        grid.rows.emplace_back(contenders.size());
      }
      grid.rows[entry->second][column] = record;
    }
  }
  return grid;
}

std::optional<double> speed_up(const Record* base, const Record* other) {
  if (base == nullptr || other == nullptr) return std::nullopt;
  const double base_us = base->latency_us.value_or(0);
  const double other_us = other->latency_us.value_or(0);
  return base_us > 0 && other_us > 0 ? std::optional(base_us / other_us) : std::nullopt;
}

void print_in_detail(std::ostream& out, const Contender& contender) {
  std::vector<Case> cases;
  cases.reserve(contender.records.size());
  for (const Record* record : contender.records) cases.push_back(record->spec);
  auto [columns, common] = case_columns(cases);
  std::ranges::move(figure_columns(contender.records), std::back_inserter(columns));
  Notes notes;
  columns.push_back(notes.column("notes", contender.records));

  out << title_of(contender) << '\n';
  print_ceilings(out, contender, "");
  out << common << '\n';
  print_table(out, std::move(columns), {"memory", "tokens/s", "noise", "bound", "GB/s", "TFLOP/s"});
  out << '\n';
  if (std::ranges::any_of(contender.records, is_ok)) out << kOneBlock;
  notes.print(out);
}

void print_side_by_side(std::ostream& out, const std::vector<Contender>& contenders) {
  const Grid grid = make_grid(contenders);
  auto [columns, common] = case_columns(grid.cases);
  Notes notes;
  std::string summary;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Contender& contender = contenders[i];
    const std::size_t more = contender.sources.size() - 1;
    out << fmt::format("{}: {}, from {}{}\n", letter(i), title_of(contender),
                       printable(contender.first().path.string()), more > 0 ? fmt::format(" and {} more", more) : "");
    print_ceilings(out, contender, "   ");

    Column speed{"speed vs A"};
    Records records;
    std::vector<double> ratios;
    for (const Records& row : grid.rows) {
      records.push_back(row[i]);
      const std::optional<double> ratio = i > 0 ? speed_up(row.front(), row[i]) : std::nullopt;
      if (ratio) ratios.push_back(*ratio);
      speed.cells.push_back(ratio ? format_number(*ratio) + "×" : "");
    }
    const Column latency = latency_column(marked(letter(i), contender.info().software) + " latency", records);
    columns.insert(columns.end(),
                   {latency, efficiency_column(records), speed, loss_column(records), notes.column("", records)});
    if (!ratios.empty()) {
      summary += fmt::format("{} runs at {}× the speed of A (geometric mean of {}).\n", letter(i),
                             format_number(geometric_mean(ratios)), format_counted(ratios.size(), "shared case"));
    } else if (i > 0) {
      summary += fmt::format("{} has no measured case in common with A.\n", letter(i));
    }
  }
  out << common << '\n';
  print_table(out, std::move(columns), {"precision loss", "of limit"});
  out << '\n' << summary << "Latency is through one block, not a whole model.\n";
  notes.print(out);
}

}  // namespace

void print_results(std::ostream& out, const std::vector<LoadedResults>& results) {
  const std::vector<Contender> contenders = line_up(results);
  if (contenders.size() == 1) print_in_detail(out, contenders.front());
  if (contenders.size() > 1) print_side_by_side(out, contenders);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const std::string where = ", on " + marked(letter(i), contenders[i].info().software);
    print_contrasts(out, contenders[i].records, contenders.size() > 1 ? where : "");
  }
}

}  // namespace ffnbench
