#include "results/csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "results/fields.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench {
namespace {

std::string cell(std::string_view text) {
  // A spreadsheet would run text that starts like a formula; it takes an apostrophe to mean "this is text".
  const bool like_formula = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  std::string escaped = like_formula ? "'" : "";
  for (const char letter : text) escaped.append(letter == '"' ? 2 : 1, letter);
  return quoted ? '"' + escaped + '"' : escaped;
}

std::string cell(const BlockType& block) { return std::string(block.name); }

template <typename Value>
  requires std::is_scalar_v<Value>
std::string cell(Value value) {
  if constexpr (std::is_enum_v<Value>) {
    return std::string(name_of(value));
  } else {
    return fmt::to_string(value);
  }
}

template <typename Value>
std::string cell(const std::vector<Value>& list) {
  return cell(fmt::to_string(fmt::join(list, "; ")));
}

template <typename Value>
std::string cell(const std::optional<Value>& value) {
  return value ? cell(*value) : "";
}

struct RecordInRun {
  const Record* record;
  const RunInfo* run;
  const DeviceInfo* device;
};

void for_each_field(const RecordInRun& row, auto&& field) {
  ffnbench::for_each_field(*row.record, field);
  field("start_time", row.run->start_time);
  field("commit", row.run->commit);
  field("hardware_id", row.device->hardware_id);
}

void append_row(std::string& csv, const auto& row, bool header) {
  for_each_field(row, [&](std::string_view name, const auto& value) {
    if (name == "samples_us") return;
    csv += header ? cell(name) : cell(value);
    csv += ',';
  });
  csv.back() = '\n';
}

}  // namespace

std::string to_csv(std::span<const Record> records) {
  std::string csv;
  append_row(csv, Record(), true);
  for (const Record& record : records) append_row(csv, record, false);
  return csv;
}

std::string to_csv(std::span<const DeviceRun> runs) {
  std::string csv;
  for (const DeviceRun& run : runs) {
    for (const Record* record : run.records) {
      const RecordInRun row{record, &run.run(), run.device};
      if (csv.empty()) append_row(csv, row, true);
      append_row(csv, row, false);
    }
  }
  return csv;
}

}  // namespace ffnbench
