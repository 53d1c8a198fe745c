#include "cuda/tests/emulation/memory.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <new>

#include "cuda/tests/emulation/streams.h"

namespace ffnbench::emulation {
namespace {

constexpr std::size_t kAlignment = 256;  // all that cudaMalloc promises, so addresses are odd multiples of it
constexpr std::size_t kMargin = 3 * kAlignment;
constexpr unsigned char kUnwritten = 0x7B;  // a huge number in every format

struct Allocation {
  std::byte* block;
  std::size_t bytes;
  int device;
};

std::map<const std::byte*, Allocation> allocations;

[[gnu::no_sanitize_address]] bool is_unwritten(const std::byte* margin) {
  unsigned char changed = 0;
  for (std::size_t i = 0; i < kMargin; ++i) changed |= static_cast<unsigned char>(margin[i]) ^ kUnwritten;
  return changed == 0;
}

const Allocation* allocation_at(const void* start, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(start);
  const auto after = allocations.upper_bound(first);
  if (after == allocations.begin()) return nullptr;
  const auto& [base, allocation] = *std::prev(after);
  return first + bytes <= base + allocation.bytes ? &allocation : nullptr;
}

std::size_t free_bytes() {
  std::size_t free = static_cast<std::size_t>(model().memory_gib) << 30;
  for (const auto& [base, allocation] : allocations)
    free -= allocation.device == machine().current ? allocation.bytes : 0;
  return free;
}

// Host memory passes. Device memory has to hold the whole range.
bool can_copy(const void* start, std::size_t bytes) {
  return allocation_at(start, 1) == nullptr || allocation_at(start, bytes) != nullptr;
}

}  // namespace

bool is_on_device(const void* start, std::size_t bytes) {
  const Allocation* allocation = allocation_at(start, bytes);
  return allocation != nullptr && allocation->device == machine().current;
}

bool margins_are_intact() {
  return std::ranges::all_of(allocations, [](const auto& entry) {
    return is_unwritten(entry.first - kMargin) && is_unwritten(entry.first + entry.second.bytes);
  });
}

}  // namespace ffnbench::emulation

using namespace ffnbench::emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's are not in our style
cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (const cudaError_t error = outside_strict_capture("cudaMalloc")) return error;
  if (bytes > free_bytes()) return cudaErrorMemoryAllocation;
  const std::size_t shift = machine().sabotage == Sabotage::shifted_allocations ? 4 : 0;
  const std::size_t cut = machine().sabotage == Sabotage::short_allocations ? std::min<std::size_t>(16, bytes) : 0;
  const std::size_t whole = shift + bytes - cut + 2 * kMargin;
  auto* block = static_cast<std::byte*>(operator new(whole, std::align_val_t{2 * kAlignment}));
  std::memset(block, kUnwritten, whole);
  std::byte* start = block + shift + kMargin;
  ASAN_POISON_MEMORY_REGION(start - kMargin, kMargin);
  ASAN_POISON_MEMORY_REGION(start + bytes - cut, kMargin);
  allocations[start] = {block, bytes - cut, machine().current};
  *memory = start;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  if (const cudaError_t error = outside_strict_capture("cudaFree")) return error;
  const auto entry = allocations.extract(static_cast<const std::byte*>(memory));
  if (!entry) return memory == nullptr ? cudaSuccess : refuse(cudaErrorInvalidValue, "cudaFree of no allocation");
  operator delete(entry.mapped().block, std::align_val_t{2 * kAlignment});
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = free_bytes();
  *total = static_cast<std::size_t>(model().memory_gib) << 30;
  return machine().fault;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  if (!is_on_device(memory, bytes)) return refuse(cudaErrorInvalidValue, "a fill out of bounds");
  return enqueue(stream, {.run = [=] { std::memset(memory, value, bytes); }});
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  if (kind != cudaMemcpyDefault) return refuse(cudaErrorNotSupported, "only cudaMemcpyDefault is emulated");
  if (width > std::min(to_pitch, from_pitch) || (height > 1 && std::max(to_pitch, from_pitch) > INT_MAX)) {
    return refuse(cudaErrorInvalidPitchValue, "a pitch is under the width, or over the card's limit");
  }
  if (width == 0 || height == 0) return cudaSuccess;
  const std::size_t to_span = (height - 1) * to_pitch + width;
  const std::size_t from_span = (height - 1) * from_pitch + width;
  auto* target = static_cast<std::byte*>(to);
  const auto* source = static_cast<const std::byte*>(from);
  if (!can_copy(to, to_span) || !can_copy(from, from_span))
    return refuse(cudaErrorInvalidValue, "a copy out of bounds");
  if (target < source + from_span && source < target + to_span) return refuse(cudaErrorInvalidValue, "a copy overlaps");
  return enqueue(stream, {.run = [=] {
                   for (std::size_t row = 0; row < height; ++row) {
                     std::memcpy(target + row * to_pitch, source + row * from_pitch, width);
                   }
                 }});
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
