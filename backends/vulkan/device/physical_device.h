#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vulkan/vulkan_raii.hpp>

#include "spec/device_info.h"
#include "vulkan/device/capabilities.h"

namespace ffnbench::vulkan {

inline constexpr std::uint32_t kApiVersion = VK_API_VERSION_1_3;

// Throws, with the reason in one line, if there is no loader or no driver.
struct Instance {
  Instance();

  vk::raii::Context loader;
  vk::raii::Instance handle;
};

// A device as the driver describes it, before it is opened.
struct PhysicalDevice {
  // Throws Unsupported, naming what the device lacks.
  PhysicalDevice(std::shared_ptr<const Instance> owner, vk::raii::PhysicalDevice device);

  DeviceInfo describe(int index) const;
  std::int64_t free_bytes() const;  // in its largest device-local heap
  bool shares_host_memory() const { return properties.deviceType != vk::PhysicalDeviceType::eDiscreteGpu; }

  std::shared_ptr<const Instance> instance;
  vk::raii::PhysicalDevice handle;
  vk::PhysicalDeviceProperties properties;
  Capabilities capabilities;
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;
  bool can_require_lanes = false;
  bool has_memory_budget = false;
};

}  // namespace ffnbench::vulkan
