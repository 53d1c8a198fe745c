#include "runner/inventory.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/files.h"
#include "support/input_error.h"
#include "support/this_process.h"

namespace ffnbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWorkerPrefix = "ffnbench-";

std::set<std::string> installed_backends() {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(program_folder())) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kWorkerPrefix) && !entry.path().has_extension() && entry.is_regular_file() &&
        is_executable(entry.path())) {
      names.insert(name.substr(kWorkerPrefix.size()));
    }
  }
  return names;
}

// With the usual ones even if they are not installed, so that asking for one gives the reason and not "unknown".
std::set<std::string> known_backends() {
  std::set<std::string> names = installed_backends();
  names.insert({"cpu", "cuda", "vulkan"});
  return names;
}

std::string backend_of(const DeviceSelector& selector) { return selector.name.substr(0, selector.name.find(':')); }

[[noreturn]] void refuse_absent(const Inventory& inventory, const DeviceSelector& selector) {
  for (const std::string& name : {selector.name, backend_of(selector)}) {
    const auto reason = inventory.unavailable.find(name);
    if (reason == inventory.unavailable.end()) continue;
    throw InputError(fmt::format("{}: {} is not available: {}; `ffnbench devices` lists what is", selector.origin,
                                 selector.name, reason->second));
  }
  std::vector<std::string_view> ids;
  ids.reserve(inventory.devices.size());
  for (const DeviceInfo& device : inventory.devices) ids.push_back(device.id);
  throw InputError(fmt::format("{}: there is no device \"{}\" here; choose from {}", selector.origin, selector.name,
                               fmt::join(ids, ", ")));
}

}  // namespace

Command worker_command(const std::string& backend) {
  return {program_folder() / fmt::format("{}{}", kWorkerPrefix, backend)};
}

bool is_backend(const std::string& name) { return known_backends().contains(name); }

void check_backend_names(const std::vector<DeviceSelector>& selectors) {
  const std::set<std::string> known = known_backends();
  for (const DeviceSelector& selector : selectors) {
    if (selector.name == "all" || known.contains(backend_of(selector))) continue;
    throw InputError(fmt::format("{}: unknown device \"{}\"; choose from all, {}, or one that `ffnbench devices` lists",
                                 selector.origin, selector.name, fmt::join(known, ", ")));
  }
}

Inventory take_inventory(const std::vector<DeviceSelector>& selectors) {
  check_backend_names(selectors);
  const std::set<std::string> installed = installed_backends();
  Inventory inventory;
  for (const std::string& backend : known_backends()) {
    if (installed.contains(backend)) continue;
    inventory.unavailable[backend] =
        fmt::format("no {}{} lies beside this program; scripts/run.sh builds only what the machine has a driver for",
                    kWorkerPrefix, backend);
  }
  for (const std::string& backend : installed) {
    const auto means_it = [&](const DeviceSelector& selector) {
      return selector.name == "all" || backend_of(selector) == backend;
    };
    if (std::ranges::none_of(selectors, means_it)) continue;
    try {
      WorkerProcess worker(worker_command(backend));
      worker.finish();
      const Greeting& greeting = worker.greeting();
      inventory.devices.insert(inventory.devices.end(), greeting.devices.begin(), greeting.devices.end());
      if (greeting.devices.empty()) inventory.unavailable[backend] = greeting.unavailable.value_or("no device");
      if (greeting.unusable) inventory.unavailable.insert(greeting.unusable->begin(), greeting.unusable->end());
    } catch (const WorkerFailure& failure) {
      inventory.unavailable[backend] = failure.what();
    }
  }
  return inventory;
}

std::vector<DeviceInfo> select_devices(const Inventory& inventory, const DeviceSelector& selector) {
  const bool all = selector.name == "all";
  std::vector<DeviceInfo> devices = inventory.devices;
  std::erase_if(devices, [&](const DeviceInfo& device) { return !selector.matches(device.id, device.backend); });
  if (all || !std::ranges::all_of(devices, &DeviceInfo::software)) {
    std::erase_if(devices, [](const DeviceInfo& device) { return device.software; });
  }
  if (devices.empty() && !all) refuse_absent(inventory, selector);
  return devices;
}

}  // namespace ffnbench
