#pragma once

#include "vulkan/device/physical_device.h"

namespace ffnbench::vulkan {

// With one queue, and the features that our shaders use. `with_statistics`, pipelines can also be asked what the
// compiler made of them.
vk::raii::Device open_device(const PhysicalDevice& physical, bool with_statistics = false);

}  // namespace ffnbench::vulkan
