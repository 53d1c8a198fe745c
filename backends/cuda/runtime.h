#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <type_traits>

// Errors and ownership for the CUDA runtime.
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

inline constexpr std::int64_t kAlignment = 256;  // what cuBLASLt assumes of a matrix unless told otherwise
inline constexpr int kPoison = 0xFF;             // all ones is a NaN in every format

// Uninitialised device memory, aligned to kAlignment.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::int64_t bytes);

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  std::int64_t size() const { return size_; }

  void fill(int byte, cudaStream_t stream) const;

  // Repeats the first `bytes` until the buffer is full.
  void replicate(std::int64_t bytes, cudaStream_t stream) const;

 private:
  Owned<void*, cudaFree> memory_;
  std::int64_t size_ = 0;
};

// Between host and device, either way. Returns when the copy is complete.
void copy_rows(void* to, std::int64_t to_pitch, const void* from, std::int64_t from_pitch, std::int64_t row_bytes,
               std::int64_t rows, cudaStream_t stream);
void copy_bytes(void* to, const void* from, std::int64_t bytes, cudaStream_t stream);

}  // namespace ffnbench::cuda
