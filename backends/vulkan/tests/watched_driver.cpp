#include "vulkan/tests/watched_driver.h"

#include <mutex>
#include <string_view>
#include <utility>

#include "support/enum_name.h"
#include "vulkan/tests/devices.h"

namespace ffnbench::vulkan {
namespace {

PFN_vkGetDeviceProcAddr real_look_up;
PFN_vkCreateShaderModule real_create_module;
PFN_vkCreateComputePipelines real_create_pipelines;
PFN_vkCmdPushConstants real_push;
PFN_vkCmdDispatch real_dispatch;
PFN_vkQueueSubmit real_submit;

thread_local const std::uint32_t* last_code;  // a thread makes a module and then its pipeline

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkShaderModule* module) {
  last_code = info->pCode;
  return real_create_module(device, info, allocator, module);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks* allocator,
                          VkPipeline* pipeline) {
  const auto& constants = *static_cast<const Constants*>(info->stage.pSpecializationInfo->pData);
  for (const Shader shader : magic_enum::enum_values<Shader>()) {
    if (spirv_of(shader, constants.weights).data() == last_code && driver.refuses &&
        driver.refuses(shader, constants)) {
      *pipeline = VK_NULL_HANDLE;
      return VK_ERROR_UNKNOWN;
    }
  }
  static std::mutex counting;
  const VkResult result = real_create_pipelines(device, cache, count, info, allocator, pipeline);
  const std::scoped_lock lock(counting);
  ++driver.compiled;
  return result;
}

void push(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages, std::uint32_t offset,
          std::uint32_t size, const void* values) {
  Arguments arguments = *static_cast<const Arguments*>(values);
  if (driver.alters_arguments) driver.alters_arguments(arguments);
  real_push(commands, layout, stages, offset, size, &arguments);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  driver.dispatched.push_back(x);
  real_dispatch(commands, x - driver.groups_dropped, y, z);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submissions, VkFence fence) {
  ++driver.submitted;
  return real_submit(queue, count, submissions, fence);
}

PFN_vkVoidFunction look_up(VkDevice device, const char* wanted) {
  PFN_vkVoidFunction found = real_look_up(device, wanted);
  const auto intercept = [&]<typename Function>(std::string_view name, Function& real, Function ours) {
    if (name != wanted) return;
    real = reinterpret_cast<Function>(found);
    found = reinterpret_cast<PFN_vkVoidFunction>(ours);
  };
  intercept("vkCreateShaderModule", real_create_module, create_module);
  intercept("vkCreateComputePipelines", real_create_pipelines, create_pipelines);
  intercept("vkCmdPushConstants", real_push, push);
  intercept("vkCmdDispatch", real_dispatch, dispatch);
  intercept("vkQueueSubmit", real_submit, submit);
  if (wanted == std::string_view("vkGetDeviceProcAddr")) return reinterpret_cast<PFN_vkVoidFunction>(look_up);
  return found;
}

}  // namespace

void WatchedDriver::SetUp() {
  driver = {};
  open_first(gpu_, [](PhysicalDevice& physical) {
    // Vulkan-Hpp fills a device's table of functions through this one.
    auto& entry = const_cast<PFN_vkGetDeviceProcAddr&>(physical.handle.getDispatcher()->vkGetDeviceProcAddr);
    real_look_up = std::exchange(entry, look_up);
  });
}

}  // namespace ffnbench::vulkan
