#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "cli/commands.h"
#include "cli/device_text.h"
#include "cli/text_table.h"
#include "results/json.h"
#include "runner/check_device.h"
#include "runner/interruption.h"
#include "runner/inventory.h"
#include "runner/run_info.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench::cli {
namespace {

struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t no_memory = 0;

  void add(const CheckRow& row) {
    passed += row.checked.passed.size();
    failed += row.failures();
    no_memory += row.checked.status == Status::out_of_memory && row.failures() == 0 ? 1 : 0;
  }

  std::string text() const {
    if (passed + failed + no_memory == 0) return "unsupported";
    return fmt::format("{} passed{}{}", passed, failed > 0 ? fmt::format(", {} FAILED", failed) : "",
                       no_memory > 0 ? fmt::format(", {} out of memory", no_memory) : "");
  }
};

void print_device(const DeviceCheck& device) {
  const DeviceInfo& info = device.info;
  std::cout << printable(fmt::format("{}: {} ({})", marked(info.id, info.software), info.name, info.hardware_id))
            << '\n';
  if (const std::string versions = versions_of(info); !versions.empty()) std::cout << printable(versions) << '\n';

  std::map<Precision, std::map<std::optional<Pass>, Tally>> tallies;
  Tally all;
  for (const CheckRow& row : device.rows) {
    tallies[row.precision][row.pass].add(row);
    all.add(row);
  }
  std::vector columns{column_of("precision", Align::left, tallies, [](const auto& row) { return name_of(row.first); })};
  for (const std::optional<Pass> pass : {{Pass::forward}, {Pass::train}, std::optional<Pass>()}) {
    columns.push_back(column_of(
        std::string(pass ? name_of(*pass) : "probes"), Align::left, tallies,
        [&](const auto& row) { return row.second.contains(pass) ? row.second.at(pass).text() : "not reached"; }));
  }
  std::cout << '\n';
  print_table(std::cout, std::move(columns));

  for (const CheckRow& row : device.rows) {
    if (row.failures() == 0) continue;
    std::cout << fmt::format("\n{}\n",
                             row.pass ? row.subject : fmt::format("{}, {}", row.subject, name_of(row.precision)));
    for (const auto& [candidate, reason] : row.checked.failed) {
      std::cout << fmt::format("  {}: {}\n", printable(candidate), printable(reason));
    }
    if (row.checked.failed.empty()) std::cout << fmt::format("  {}\n", printable(row.checked.message.value_or("")));
  }
  if (device.given_up)
    std::cout << fmt::format("\nGiven up, since tiny cases fail too: {}\n", printable(*device.given_up));
  std::cout << fmt::format("\n{}: {}, in {}\n", info.id, all.text(), format_duration(device.seconds));
}

void print_report(const CheckReport& report) {
  const RunInfo& run = report.run;
  std::cout << fmt::format("ffnbench {}{}\n{}, built with {}\n", run.version, run.commit ? ' ' + *run.commit : "",
                           run.os, run.compiler);
  for (const DeviceCheck& device : report.devices) {
    std::cout << '\n';
    print_device(device);
  }
  if (!report.unavailable.empty()) std::cout << '\n';
  print_unavailable(std::cout, report.unavailable);
  if (!run.complete) std::cout << "\nThis check was interrupted.\n";
}

}  // namespace

int check(const Invocation& invocation) {
  const Axes axes = parse_axes(invocation.flags);
  const std::vector<DeviceSelector> selectors =
      axes.device.empty() ? std::vector<DeviceSelector>{{"all", ""}} : axes.device;
  const Inventory inventory = take_inventory(selectors);
  CheckReport report{.run = describe_run({}, invocation.arguments), .unavailable = inventory.unavailable};
  std::erase_if(report.unavailable, [&](const auto& entry) {  // other backends than those asked for
    const bool is_all = std::ranges::count(selectors, "all", &DeviceSelector::name) > 0;
    return !is_all && is_backend(entry.first);
  });
  std::vector<DeviceInfo> devices;
  for (const DeviceSelector& selector : selectors) {
    for (const DeviceInfo& device : select_devices(inventory, selector)) {
      if (std::ranges::count(devices, device.id, &DeviceInfo::id) == 0) devices.push_back(device);
    }
  }

  catch_interruptions();
  try {
    for (const DeviceInfo& device : devices) {
      std::vector<Precision> precisions = device.precisions;
      std::erase_if(precisions, [&](Precision each) {
        return !axes.precision.empty() && std::ranges::count(axes.precision, each) == 0;
      });
      check_device(report.devices.emplace_back(DeviceCheck{device}), precisions, [&](Precision precision) {
        std::cerr << fmt::format("checking {} in {}\n", device.id, name_of(precision));
      });
    }
    report.run.complete = true;
  } catch (const Interrupted&) {
    std::cerr << "ffnbench: interrupted; reporting what was checked\n";
  }
  Tally all;
  bool ran_a_case = false;  // probes alone say nothing about the kernels
  for (const DeviceCheck& device : report.devices) {
    for (const CheckRow& row : device.rows) {
      all.add(row);
      ran_a_case |= row.pass && !row.checked.passed.empty();
    }
  }
  report.passed = all.passed;
  report.failed = all.failed;
  if (invocation.json) {
    std::cout << to_json_document(report);
  } else {
    print_report(report);
  }
  if (!report.run.complete) return kSignalOffset + interrupting_signal();
  if (all.failed == 0 && !ran_a_case)
    std::cerr << "ffnbench: no case could be checked; `ffnbench devices` lists what is here\n";
  return all.failed == 0 && ran_a_case ? 0 : 1;
}

}  // namespace ffnbench::cli
