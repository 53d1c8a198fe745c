#include "support/host_buffer.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <memory>
#include <new>

#include "support/integers.h"

namespace ffnbench {

HostBuffer::HostBuffer(std::int64_t bytes) : size_(bytes) {
  constexpr std::int64_t kHugePage = 2 * kMiB;
  constexpr std::int64_t kGuardBytes = 4 * kKiB;  // never touched, but in a build that checks for it
  if (bytes == 0) return;
  const bool huge = bytes >= kHugePage / 2;
  const std::int64_t usable = huge ? round_up(bytes, kHugePage) : bytes;
  mapped_bytes_ = usable + (huge ? kHugePage : kGuardBytes);
  mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  void* start = mapping_;
  if (huge) {
    std::size_t space = mapped_bytes_;
    std::align(kHugePage, usable, start, space);
    madvise(start, usable, MADV_HUGEPAGE);
  }
  data_ = static_cast<std::byte*>(start);
  ASAN_POISON_MEMORY_REGION(data_ + size_, bytes_past_end());
}

HostBuffer::~HostBuffer() {
  if (mapping_ == nullptr) return;
  ASAN_UNPOISON_MEMORY_REGION(data_ + size_, bytes_past_end());
  munmap(mapping_, mapped_bytes_);
}

std::size_t HostBuffer::bytes_past_end() const {
  return static_cast<std::byte*>(mapping_) + mapped_bytes_ - (data_ + size_);
}

void HostBuffer::swap(HostBuffer& other) noexcept {
  std::swap(mapping_, other.mapping_);
  std::swap(mapped_bytes_, other.mapped_bytes_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
}

}  // namespace ffnbench
