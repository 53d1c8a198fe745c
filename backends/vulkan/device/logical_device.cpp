#include "vulkan/device/logical_device.h"

#include <vector>

namespace ffnbench::vulkan {

vk::raii::Device open_device(const PhysicalDevice& physical, bool with_statistics) {
  using Matrix = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR;
  using Bfloat = vk::PhysicalDeviceShaderBfloat16FeaturesKHR;
  using Statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
  const bool has_bf16 = physical.capabilities.bf16.has_value();
  const bool has_int8 = physical.capabilities.int8.has_value();
  const bool has_matrices = physical.capabilities.f16 || has_bf16 || has_int8;
  std::vector<const char*> extensions;
  if (has_matrices) extensions.push_back(vk::KHRCooperativeMatrixExtensionName);
  if (has_bf16) extensions.push_back(vk::KHRShaderBfloat16ExtensionName);
  if (with_statistics) extensions.push_back(vk::KHRPipelineExecutablePropertiesExtensionName);

  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, physical.queue_family, 1, &priority);
  const auto features = vk::PhysicalDeviceFeatures().setShaderInt64(vk::True).setShaderInt16(vk::Bool32{has_bf16});
  vk::StructureChain chain(vk::DeviceCreateInfo({}, queue, {}, extensions, &features),
                           vk::PhysicalDeviceVulkan12Features()
                               .setBufferDeviceAddress(vk::True)
                               .setVulkanMemoryModel(vk::True)
                               .setShaderInt8(vk::Bool32{has_int8})
                               .setShaderFloat16(vk::Bool32{has_matrices}),
                           vk::PhysicalDeviceVulkan13Features()
                               .setMaintenance4(vk::True)
                               .setShaderIntegerDotProduct(vk::True)
                               .setSubgroupSizeControl(vk::True)
                               .setComputeFullSubgroups(vk::True),
                           Matrix().setCooperativeMatrix(vk::True),
                           Bfloat().setShaderBFloat16Type(vk::True).setShaderBFloat16CooperativeMatrix(vk::True),
                           Statistics().setPipelineExecutableInfo(vk::True));
  if (!has_matrices) chain.unlink<Matrix>();
  if (!has_bf16) chain.unlink<Bfloat>();
  if (!with_statistics) chain.unlink<Statistics>();
  return {physical.handle, chain.get<vk::DeviceCreateInfo>()};
}

}  // namespace ffnbench::vulkan
