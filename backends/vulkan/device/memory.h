#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "vulkan/device/physical_device.h"

struct VmaAllocator_T;
struct VmaAllocation_T;

namespace ffnbench::vulkan {

using Allocator = std::unique_ptr<VmaAllocator_T, void (*)(VmaAllocator_T*)>;

Allocator make_allocator(const PhysicalDevice& physical, const vk::raii::Device& device);

enum class Residence { device, host };

// Uninitialised memory of at most Capabilities::max_buffer_bytes. Throws std::bad_alloc.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Allocator& allocator, const vk::raii::Device& device, std::int64_t bytes, Residence residence);

  vk::Buffer handle() const { return handle_; }
  std::int64_t size() const { return size_; }
  std::uint64_t address(std::int64_t offset = 0) const { return address_ + offset; }
  std::byte* mapped() const { return mapped_; }  // on the host only

 private:
  std::shared_ptr<VmaAllocation_T> allocation_;
  vk::Buffer handle_;
  std::int64_t size_ = 0;
  std::uint64_t address_ = 0;
  std::byte* mapped_ = nullptr;
};

}  // namespace ffnbench::vulkan
