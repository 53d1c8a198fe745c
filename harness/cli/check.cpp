#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "report/check_tables.h"
#include "runner/check_device.h"
#include "runner/inventory.h"
#include "runner/run_info.h"
#include "support/enum_name.h"
#include "support/interruption.h"
#include "support/json.h"

namespace ffnbench::cli {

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
  CheckTally all;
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
    print_check_report(std::cout, report);
  }
  if (!report.run.complete) return kSignalOffset + interrupting_signal();
  if (all.failed == 0 && !ran_a_case)
    std::cerr << "ffnbench: no case could be checked; `ffnbench devices` lists what is here\n";
  return all.failed == 0 && ran_a_case ? 0 : 1;
}

}  // namespace ffnbench::cli
