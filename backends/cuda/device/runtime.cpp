#include "cuda/device/runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <new>
#include <stdexcept>

#include "backend/engine.h"

// Stands in for CUTLASS's one direct call into the driver's library. Were that library linked, the worker and the
// tests could not start on a machine without a driver, not even to say so.
extern "C" int ffnbench_driver_version(int* version) { return cudaDriverGetVersion(version); }

namespace ffnbench::cuda {

void check(cudaError_t error, std::source_location where) {
  if (error == cudaSuccess) return;
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // the worker carries on, and the next launch must not find this error waiting
    throw std::bad_alloc();
  }
  throw std::runtime_error(fmt::format("CUDA: {} ({}:{})", cudaGetErrorString(error),
                                       std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

DeviceBuffer::DeviceBuffer(std::int64_t bytes) : size_(bytes) {
  void* memory = nullptr;
  if (bytes > 0) check(cudaMalloc(&memory, bytes));
  memory_.reset(memory);
}

void DeviceBuffer::fill(int byte, cudaStream_t stream) const {
  if (size_ > 0) check(cudaMemsetAsync(data(), byte, size_, stream));
}

void DeviceBuffer::replicate(std::int64_t bytes, std::int64_t total, cudaStream_t stream) const {
  for (; bytes < total; bytes *= 2) copy_bytes(data() + bytes, data(), std::min(bytes, total - bytes), stream);
}

void copy_bytes(void* to, const void* from, std::int64_t bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
}

namespace {

class DeviceMemory : public Memory {
 public:
  DeviceMemory(std::int64_t bytes, cudaStream_t stream) : buffer_(bytes), stream_(stream) {}

  std::byte* data() const override { return buffer_.data(); }
  void fill(std::uint8_t byte) override { buffer_.fill(byte, stream_); }

  void write(std::int64_t offset, std::int64_t bytes, const std::function<void(std::byte*)>& produce) override {
    const HostBuffer staging(bytes);
    produce(staging.data());
    copy_bytes(data() + offset, staging.data(), bytes, stream_);
  }

  void read(std::int64_t offset, std::int64_t bytes, const std::function<void(const std::byte*)>& consume) override {
    const HostBuffer staging(bytes);
    copy_bytes(staging.data(), data() + offset, bytes, stream_);
    consume(staging.data());
  }

  void replicate(std::int64_t bytes, std::int64_t stride, std::int64_t count) override {
    buffer_.replicate(stride, (count - 1) * stride + bytes, stream_);
  }

 private:
  DeviceBuffer buffer_;
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<Memory> device_memory(std::int64_t bytes, cudaStream_t stream) {
  return std::make_unique<DeviceMemory>(bytes, stream);
}

}  // namespace ffnbench::cuda
