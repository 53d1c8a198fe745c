#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "tests/every_candidate.h"
#include "vulkan/device/gpu.h"
#include "vulkan/device/vulkan_device.h"

// Opening the devices that are here. Each of these skips the test if there is none.
namespace ffnbench::vulkan {

// `adjust` sees the device before it is opened.
inline void open_first(std::optional<Gpu>& gpu, const std::function<void(PhysicalDevice&)>& adjust = {}) {
  try {
    const auto instance = std::make_shared<const Instance>();
    PhysicalDevice physical(instance, instance->handle.enumeratePhysicalDevices().at(0));
    if (adjust) adjust(physical);
    gpu.emplace(std::move(physical));
  } catch (const std::exception& absent) {
    GTEST_SKIP() << kNoDevice << absent.what();
  }
}

inline void expect_right(const std::vector<Case>& cases, const std::function<void(Capabilities&)>& restrict) {
  std::vector<std::unique_ptr<Device>> devices;
  try {
    devices = open_restricted_devices(restrict);
  } catch (const std::exception& absent) {
    GTEST_SKIP() << kNoDevice << absent.what();
  }
  for (const auto& device : devices) {
    for (const Case& spec : cases) {
      SCOPED_TRACE(device->info().id + ' ' + case_id(spec));
      expect_every_candidate_right(*device, spec);
    }
  }
}

}  // namespace ffnbench::vulkan
