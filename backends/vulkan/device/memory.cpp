#include "vulkan/device/memory.h"

#include <new>

#define VMA_IMPLEMENTATION
#define VMA_STATIC_VULKAN_FUNCTIONS 0  // nothing links the loader, so that its absence is a message
#include <vk_mem_alloc.h>

namespace ffnbench::vulkan {
namespace {

void check(VkResult result) {
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) throw std::bad_alloc();
  if (result != VK_SUCCESS) throw vk::SystemError(vk::make_error_code(vk::Result{result}), "allocating memory");
}

}  // namespace

Allocator make_allocator(const PhysicalDevice& physical, const vk::raii::Device& device) {
  VmaVulkanFunctions functions{};
  functions.vkGetInstanceProcAddr = physical.instance->handle.getDispatcher()->vkGetInstanceProcAddr;
  functions.vkGetDeviceProcAddr = device.getDispatcher()->vkGetDeviceProcAddr;
  VmaAllocatorCreateInfo info{};
  info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  info.physicalDevice = *physical.handle;
  info.device = *device;
  info.pVulkanFunctions = &functions;
  info.instance = *physical.instance->handle;
  info.vulkanApiVersion = kApiVersion;
  VmaAllocator allocator = nullptr;
  check(vmaCreateAllocator(&info, &allocator));
  return {allocator, vmaDestroyAllocator};
}

Buffer::Buffer(const Allocator& allocator, const vk::raii::Device& device, std::int64_t bytes, Residence residence)
    : size_(bytes) {
  constexpr vk::DeviceSize kAlignment = 256;
  if (bytes == 0) return;
  using Usage = vk::BufferUsageFlagBits;
  const VkBufferCreateInfo buffer_info = vk::BufferCreateInfo(
      {}, bytes, Usage::eStorageBuffer | Usage::eShaderDeviceAddress | Usage::eTransferSrc | Usage::eTransferDst);
  VmaAllocationCreateInfo wish{};
  if (residence == Residence::device) {
    wish.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;  // required, or a full card would spill to the host
  } else {
    wish.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    wish.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    wish.preferredFlags = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  }
  VkBuffer buffer = nullptr;
  VmaAllocation allocation = nullptr;
  VmaAllocationInfo outcome{};
  check(vmaCreateBufferWithAlignment(allocator.get(), &buffer_info, &wish, kAlignment, &buffer, &allocation, &outcome));
  allocation_.reset(allocation,
                    [owner = allocator.get(), buffer](VmaAllocation held) { vmaDestroyBuffer(owner, buffer, held); });
  handle_ = buffer;
  address_ = device.getBufferAddress({handle_});
  mapped_ = static_cast<std::byte*>(outcome.pMappedData);
}

}  // namespace ffnbench::vulkan
