#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "backend/backend.h"
#include "vulkan/device/capabilities.h"

namespace ffnbench::vulkan {

// Like ffnbench::open_devices, with each device taken for less than it is: `restrict` lowers its capabilities.
std::vector<std::unique_ptr<Device>> open_restricted_devices(const std::function<void(Capabilities&)>& restrict);

}  // namespace ffnbench::vulkan
