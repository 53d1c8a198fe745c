#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace ffnbench {

// Zero-filled, page-aligned host memory. Large buffers ask for huge pages, without which streaming weights is
// bound by address translation. No page is touched here, so each lands on the NUMA node of its first writer.
class HostBuffer {
 public:
  HostBuffer() = default;
  explicit HostBuffer(std::int64_t bytes);  // throws std::bad_alloc
  HostBuffer(HostBuffer&& other) noexcept { swap(other); }
  HostBuffer& operator=(HostBuffer&& other) noexcept {
    HostBuffer(std::move(other)).swap(*this);
    return *this;
  }
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  ~HostBuffer();

  std::byte* data() const { return data_; }
  std::int64_t size() const { return size_; }

 private:
  void swap(HostBuffer& other) noexcept;
  std::size_t bytes_past_end() const;

  void* mapping_ = nullptr;
  std::size_t mapped_bytes_ = 0;
  std::byte* data_ = nullptr;
  std::int64_t size_ = 0;
};

}  // namespace ffnbench
