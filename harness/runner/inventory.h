#pragma once

#include <string>
#include <vector>

#include "runner/worker_process.h"
#include "scenario/axes.h"
#include "spec/device_info.h"

namespace ffnbench {

// A backend is any program named ffnbench-BACKEND that lies beside this one.
Command worker_command(const std::string& backend);

bool is_backend(const std::string& name);  // installed or not

// Throws InputError for a backend that no machine has. Starts nothing.
void check_backend_names(const std::vector<DeviceSelector>& selectors);

// Starts, one at a time, the workers that the selectors could mean, and asks each what it has.
Inventory take_inventory(const std::vector<DeviceSelector>& selectors);

// The devices that a selector means. Throws InputError if it names something that is not there.
std::vector<DeviceInfo> select_devices(const Inventory& inventory, const DeviceSelector& selector);

}  // namespace ffnbench
