#include "ffn/weights.h"

#include <algorithm>
#include <array>

#include "ffn/matrix.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kChunk = 1024;

}  // namespace

void Weights::copy(std::int64_t first, std::int64_t count, std::byte* stored) const {
  std::array<float, kChunk> chunk;
  for (std::int64_t done = 0; done < count; done += kChunk) {
    const auto values = std::span(chunk).first(std::min(kChunk, count - done));
    source_(first + done, values);
    store_values(format_, values, stored + done * bytes_of(format_));
  }
}

void Weights::read(std::int64_t first, std::span<float> values) const {
  alignas(float) std::array<std::byte, kChunk * sizeof(float)> stored;
  for (std::int64_t done = 0; done < std::ssize(values); done += kChunk) {
    const std::int64_t count = std::min(kChunk, std::ssize(values) - done);
    copy(first + done, count, stored.data());
    load_values(format_, stored.data(), values.subspan(done, count));
  }
}

}  // namespace ffnbench
