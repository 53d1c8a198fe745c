#include "report/record_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench {
namespace {

std::string percent(double share) { return fmt::format("{:.0f}%", share * 100); }

// Blank where the field was not measured.
Column field_column(const char* heading, const Records& records, auto field, auto format, Align align = Align::right) {
  return column_of(heading, align, records, [&](const Record* record) {
    if (record == nullptr) return std::string();
    const auto& value = record->*field;
    return value ? std::string(format(*value)) : "";
  });
}

}  // namespace

Column latency_column(std::string heading, const Records& records) {
  return column_of(std::move(heading), Align::right, records, [](const Record* record) -> std::string {
    if (record == nullptr) return "-";
    return is_ok(record) && record->latency_us ? format_latency(*record->latency_us)
                                               : std::string(name_of(record->status));
  });
}

Column efficiency_column(const Records& records) {
  return field_column("of limit", records, &Record::efficiency, percent);
}

Column loss_column(const Records& records) {
  const bool wanted = std::ranges::any_of(records, [](const Record* record) {
    return record != nullptr && is_quantised(traits_of(record->spec.precision).weights);
  });
  return field_column("precision loss", records, &Record::precision_loss,
                      [&](double loss) { return wanted ? fmt::format("{:.1e}", loss) : ""; });
}

std::vector<Column> figure_columns(const Records& records) {
  const auto bytes = [](std::int64_t count) { return format_bytes(static_cast<double>(count)); };
  return {latency_column("latency", records),
          field_column("noise", records, &Record::noise, percent),
          field_column("tokens/s", records, &Record::tokens_per_s, format_count),
          field_column("TFLOP/s", records, &Record::tflops, format_number),
          field_column("GB/s", records, &Record::gb_per_s, format_number),
          efficiency_column(records),
          field_column("bound", records, &Record::bound, name_of<Limit>, Align::left),
          field_column("memory", records, &Record::memory_bytes, bytes),
          loss_column(records)};
}

std::vector<std::string> notes_on(const Record& record) {
  std::vector<std::string> notes;
  if (record.message) notes.push_back(*record.message);
  if (record.arithmetic && record.arithmetic != name_of(record.spec.precision)) {
    notes.push_back(fmt::format("{} weights, {} arithmetic", name_of(record.spec.precision), *record.arithmetic));
  }
  for (const Warning& warning : record.warnings) notes.push_back(warning.text);
  return notes;
}

}  // namespace ffnbench
