#include "cuda/runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <new>
#include <stdexcept>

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

void DeviceBuffer::replicate(std::int64_t bytes, cudaStream_t stream) const {
  for (; bytes < size_; bytes *= 2) copy_bytes(data() + bytes, data(), std::min(bytes, size_ - bytes), stream);
}

void copy_bytes(void* to, const void* from, std::int64_t bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
}

void copy_rows(void* to, std::int64_t to_pitch, const void* from, std::int64_t from_pitch, std::int64_t row_bytes,
               std::int64_t rows, cudaStream_t stream) {
  check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
}

}  // namespace ffnbench::cuda
