#include "report/check_tables.h"

#include <fmt/format.h>

#include <map>
#include <ostream>

#include "report/device_text.h"
#include "report/text_table.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench {
namespace {

std::string text_of(const CheckTally& tally) {
  const auto [passed, failed, no_memory] = tally;
  if (passed + failed + no_memory == 0) return "unsupported";
  return fmt::format("{} passed{}{}", passed, failed > 0 ? fmt::format(", {} FAILED", failed) : "",
                     no_memory > 0 ? fmt::format(", {} out of memory", no_memory) : "");
}

void print_device(std::ostream& out, const DeviceCheck& device) {
  const DeviceInfo& info = device.info;
  out << printable(fmt::format("{}: {} ({})", marked(info.id, info.software), info.name, info.hardware_id)) << '\n';
  if (const std::string versions = versions_of(info); !versions.empty()) out << printable(versions) << '\n';

  std::map<Precision, std::map<std::optional<Pass>, CheckTally>> tallies;
  CheckTally all;
  for (const CheckRow& row : device.rows) {
    tallies[row.precision][row.pass].add(row);
    all.add(row);
  }
  std::vector columns{column_of("precision", Align::left, tallies, [](const auto& row) { return name_of(row.first); })};
  for (const std::optional<Pass> pass : {{Pass::forward}, {Pass::train}, std::optional<Pass>()}) {
    columns.push_back(column_of(
        std::string(pass ? name_of(*pass) : "probes"), Align::left, tallies,
        [&](const auto& row) { return row.second.contains(pass) ? text_of(row.second.at(pass)) : "not reached"; }));
  }
  out << '\n';
  print_table(out, std::move(columns));

  for (const CheckRow& row : device.rows) {
    if (row.failures() == 0) continue;
    out << fmt::format("\n{}\n", row.pass ? row.subject : fmt::format("{}, {}", row.subject, name_of(row.precision)));
    for (const auto& [candidate, reason] : row.checked.failed) {
      out << fmt::format("  {}: {}\n", printable(candidate), printable(reason));
    }
    if (row.checked.failed.empty()) out << fmt::format("  {}\n", printable(row.checked.message.value_or("")));
  }
  if (device.given_up) out << fmt::format("\nGiven up, since tiny cases fail too: {}\n", printable(*device.given_up));
  out << fmt::format("\n{}: {}, in {}\n", info.id, text_of(all), format_duration(device.seconds));
}

}  // namespace

void print_check_report(std::ostream& out, const CheckReport& report) {
  const RunInfo& run = report.run;
  out << fmt::format("ffnbench {}{}\n{}, built with {}\n", run.version, run.commit ? ' ' + *run.commit : "", run.os,
                     run.compiler);
  for (const DeviceCheck& device : report.devices) {
    out << '\n';
    print_device(out, device);
  }
  if (!report.unavailable.empty()) out << '\n';
  print_unavailable(out, report.unavailable);
  if (!run.complete) out << "\nThis check was interrupted.\n";
}

}  // namespace ffnbench
