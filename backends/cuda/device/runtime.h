#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <type_traits>

namespace ffnbench {
class Memory;
}  // namespace ffnbench

// Errors, ownership and memory for the CUDA runtime.
namespace ffnbench::cuda {

// Throws std::bad_alloc for a lack of memory, and std::runtime_error for anything else.
void check(cudaError_t error, std::source_location where = std::source_location::current());

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* handle) const { kDestroy(handle); }
};

// Owns a vendor's handle, which is always a pointer.
template <typename Handle, auto kDestroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<kDestroy>>;

// Uninitialised device memory, aligned to 256 bytes.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::int64_t bytes);

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  std::int64_t size() const { return size_; }

  void fill(int byte, cudaStream_t stream) const;

  // Repeats the first `bytes` until `total` are filled.
  void replicate(std::int64_t bytes, std::int64_t total, cudaStream_t stream) const;

 private:
  Owned<void*, cudaFree> memory_;
  std::int64_t size_ = 0;
};

// Between host and device, either way. Returns when the copy is complete.
void copy_bytes(void* to, const void* from, std::int64_t bytes, cudaStream_t stream);

std::unique_ptr<Memory> device_memory(std::int64_t bytes, cudaStream_t stream);

}  // namespace ffnbench::cuda
