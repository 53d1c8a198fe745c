#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <ranges>

#include "cli/commands.h"
#include "report/device_text.h"
#include "report/text_table.h"
#include "runner/inventory.h"
#include "support/enum_name.h"
#include "support/json.h"
#include "support/text.h"

namespace ffnbench::cli {

int devices(const Invocation& invocation) {
  const Inventory inventory = take_inventory({{"all", ""}});
  if (invocation.json) {
    std::cout << to_json_line(inventory);
    return 0;
  }

  std::vector<Column> columns;
  const auto add = [&](const char* heading, Align align, auto text_of) {
    columns.push_back(column_of(heading, align, inventory.devices, text_of));
  };
  add("device", Align::left, [](const DeviceInfo& device) { return device.id; });
  add("name", Align::left,
      [](const DeviceInfo& device) { return device.name + (device.software ? " (software device)" : ""); });
  add("threads", Align::right,
      [](const DeviceInfo& device) { return device.default_threads ? fmt::to_string(*device.default_threads) : ""; });
  add("memory", Align::right,
      [](const DeviceInfo& device) { return format_bytes(static_cast<double>(device.memory_bytes)); });
  add("precisions", Align::left, [](const DeviceInfo& device) {
    return fmt::to_string(fmt::join(device.precisions | std::views::transform(name_of<Precision>), " "));
  });
  add("libraries", Align::left, versions_of);
  print_table(std::cout, std::move(columns));
  if (!inventory.devices.empty() && !inventory.unavailable.empty()) std::cout << '\n';
  print_unavailable(std::cout, inventory.unavailable);
  return 0;
}

}  // namespace ffnbench::cli
