#include "cli/results_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "cli/case_columns.h"
#include "cli/contrast_tables.h"
#include "cli/lineup.h"
#include "cli/text_table.h"
#include "results/parts.h"
#include "results/statistics.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

// Numbered remarks under a table. Each text appears once, however many rows it applies to.
class Notes {
 public:
  std::string marks_for(const Record& record) {
    std::vector<std::size_t> numbers;
    if (record.message) numbers.push_back(number_of(*record.message));
    if (record.arithmetic && record.arithmetic != name_of(record.spec.precision)) {
      numbers.push_back(
          number_of(fmt::format("{} weights, {} arithmetic", name_of(record.spec.precision), *record.arithmetic)));
    }
    for (const std::string& warning : record.warnings) numbers.push_back(number_of(warning));
    return numbers.empty() ? "" : fmt::format("[{}]", fmt::join(numbers, ","));
  }

  void print(std::ostream& out) const {
    for (std::size_t i = 0; i < texts_.size(); ++i) out << fmt::format("[{}] {}\n", i + 1, printable(texts_[i]));
  }

 private:
  std::size_t number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size() + 1);
    if (is_new) texts_.push_back(text);
    return entry->second;
  }

  std::vector<std::string> texts_;
  std::map<std::string, std::size_t> numbers_;
};

std::string percent(double share) { return fmt::format("{:.0f}%", share * 100); }

std::string latency_or_status(const Record& record) {
  return record.status == Status::ok && record.latency_us ? format_latency(*record.latency_us)
                                                          : std::string(name_of(record.status));
}

template <typename Value>
std::string text_if(const std::optional<Value>& value, auto format) {
  return value ? std::string(format(*value)) : "";
}

// Only beside quantised rows, where it is the price of their speed.
Column loss_column(const std::vector<const Record*>& records) {
  const bool wanted = std::ranges::any_of(records, [](const Record* record) {
    return record != nullptr && is_quantised(traits_of(record->spec.precision).weights);
  });
  const auto scientific = [](double loss) { return fmt::format("{:.1e}", loss); };
  Column column{"precision loss"};
  for (const Record* record : records) {
    column.cells.push_back(wanted && record != nullptr ? text_if(record->precision_loss, scientific) : "");
  }
  return column;
}

std::string title_of(const Contender& contender) {
  const DeviceInfo& device = contender.info();
  const RunInfo& run = contender.first().file.run;
  std::set<std::string> shortfalls;
  for (const Contender::Source& source : contender.sources) shortfalls.insert(shortfall_of(*source.results));
  return printable(fmt::format("{} ({}{}) on {}{}{}", device.name, device.id,
                               device.software ? ", software device" : "", run.host,
                               run.label ? fmt::format(", \"{}\"", *run.label) : "", fmt::join(shortfalls, "")));
}

void print_ceilings(std::ostream& out, const Contender& contender, std::string_view indent) {
  for (const Contender::Source& source : contender.sources)
    for (const Ceilings& ceilings : source.device->ceilings) {
      std::vector<std::string> parts;
      if (ceilings.read_gb_per_s)
        parts.push_back(fmt::format("memory {} GB/s", format_number(*ceilings.read_gb_per_s)));
      for (const auto& [precision, tflops] : ceilings.peak_tflops) {
        parts.push_back(fmt::format("{} {} TFLOP/s", name_of(precision), format_number(tflops)));
      }
      const std::string threads = text_if(
          ceilings.threads, [](int count) { return fmt::format(" on {} thread{}", count, count == 1 ? "" : "s"); });
      const std::string file = contender.sources.size() > 1 ? printable(" in " + source.results->path.string()) : "";
      if (!parts.empty())
        out << fmt::format("{}Measured limits{}{}: {}\n", indent, threads, file, fmt::join(parts, ", "));
    }
}

// A, B, … Z, AA, AB, …
std::string letter(std::size_t index) {
  return (index >= 26 ? letter(index / 26 - 1) : "") + static_cast<char>('A' + index % 26);
}

// A row for each case, with each contender's record of it or null.
struct Grid {
  std::vector<Case> cases;
  std::vector<std::vector<const Record*>> rows;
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
  const auto add = [&](const char* heading, Align align, auto text_of) {
    Column& column = columns.emplace_back(heading, align);
    for (const Record* record : contender.records) column.cells.push_back(text_of(*record));
  };
  Notes notes;
  const auto bytes = [](std::int64_t count) { return format_bytes(static_cast<double>(count)); };
  add("latency", Align::right, latency_or_status);
  add("noise", Align::right, [](const Record& record) { return text_if(record.noise, percent); });
  add("tokens/s", Align::right, [](const Record& record) { return text_if(record.tokens_per_s, format_count); });
  add("TFLOP/s", Align::right, [](const Record& record) { return text_if(record.tflops, format_number); });
  add("GB/s", Align::right, [](const Record& record) { return text_if(record.gb_per_s, format_number); });
  add("of limit", Align::right, [](const Record& record) { return text_if(record.efficiency, percent); });
  add("bound", Align::left, [](const Record& record) { return text_if(record.bound, name_of<Limit>); });
  add("memory", Align::right, [&](const Record& record) { return text_if(record.memory_bytes, bytes); });
  columns.push_back(loss_column(contender.records));
  add("notes", Align::left, [&](const Record& record) { return notes.marks_for(record); });

  out << title_of(contender) << '\n';
  print_ceilings(out, contender, "");
  out << common << '\n';
  print_table(out, std::move(columns), {"memory", "tokens/s", "noise", "bound", "GB/s", "TFLOP/s"});
  out << '\n';
  if (std::ranges::any_of(contender.records, [](const Record* record) { return record->status == Status::ok; })) {
    out << "Latency and tokens/s are through one block, not a whole model.\n";
  }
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

    Column latency{letter(i) + (contender.info().software ? " (software)" : "") + " latency"};
    Column share{"of limit"};
    Column speed{"speed vs A"};
    Column marks{"", Align::left};
    std::vector<const Record*> records;
    std::vector<double> ratios;
    for (const auto& row : grid.rows) {
      const Record* record = records.emplace_back(row[i]);
      const std::optional<double> ratio = i > 0 ? speed_up(row.front(), record) : std::nullopt;
      if (ratio) ratios.push_back(*ratio);
      latency.cells.push_back(record != nullptr ? latency_or_status(*record) : "-");
      share.cells.push_back(record != nullptr ? text_if(record->efficiency, percent) : "");
      speed.cells.push_back(ratio ? format_number(*ratio) + "×" : "");
      marks.cells.push_back(record != nullptr ? notes.marks_for(*record) : "");
    }
    columns.insert(columns.end(), {latency, share, speed, loss_column(records), marks});
    if (!ratios.empty()) {
      summary += fmt::format("{} runs at {}× the speed of A (geometric mean of {} shared case{}).\n", letter(i),
                             format_number(geometric_mean(ratios)), ratios.size(), ratios.size() == 1 ? "" : "s");
    } else if (i > 0) {
      summary += fmt::format("{} has no measured case in common with A.\n", letter(i));
    }
  }
  out << common << '\n';
  print_table(out, std::move(columns));
  out << '\n' << summary << "Latency is through one block, not a whole model.\n";
  notes.print(out);
}

}  // namespace

void print_results(std::ostream& out, const std::vector<LoadedResults>& results) {
  const std::vector<Contender> contenders = line_up(results);
  if (contenders.size() == 1) print_in_detail(out, contenders.front());
  if (contenders.size() > 1) print_side_by_side(out, contenders);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const DeviceInfo& device = contenders[i].info();
    const std::string where = fmt::format(", on {}{}", letter(i), device.software ? " (software)" : "");
    print_contrasts(out, contenders[i].records, contenders.size() > 1 ? where : "");
  }
}

}  // namespace ffnbench::cli
