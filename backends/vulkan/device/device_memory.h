#pragma once

#include <bit>
#include <cstdint>

#include "backend/engine.h"
#include "vulkan/device/gpu.h"

namespace ffnbench::vulkan {

// The executor carries a buffer's device address as a pointer, which nothing on the host follows.
inline std::uint64_t device_address(const std::byte* pointer) { return std::bit_cast<std::uint64_t>(pointer); }

class DeviceMemory : public Memory {
 public:
  DeviceMemory(Gpu& gpu, std::int64_t bytes) : gpu_(&gpu), buffer_(gpu.allocate(bytes)) {}

  std::byte* data() const override { return std::bit_cast<std::byte*>(buffer_.address()); }

  void fill(std::uint8_t byte) override {
    gpu_->submit([&] { gpu_->fill(buffer_, byte * 0x01010101U); });
  }

  void write(std::int64_t offset, std::int64_t bytes, const std::function<void(std::byte*)>& produce) override {
    const Buffer staging = gpu_->allocate(bytes, Residence::host);
    produce(staging.mapped());
    gpu_->submit([&] { gpu_->copy(staging, 0, buffer_, offset, bytes); });
  }

  void read(std::int64_t offset, std::int64_t bytes, const std::function<void(const std::byte*)>& consume) override {
    const Buffer staging = gpu_->allocate(bytes, Residence::host);
    gpu_->submit([&] { gpu_->copy(buffer_, offset, staging, 0, bytes); });
    consume(staging.mapped());
  }

  void replicate(std::int64_t bytes, std::int64_t stride, std::int64_t count) override {
    const std::int64_t total = (count - 1) * stride + bytes;
    if (count == 1) return;
    gpu_->submit([&] {
      for (std::int64_t done = stride; done < total; done *= 2)
        gpu_->copy(buffer_, 0, buffer_, done, std::min(done, total - done));
    });
  }

 private:
  Gpu* gpu_;
  Buffer buffer_;
};

}  // namespace ffnbench::vulkan
