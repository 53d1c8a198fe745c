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

void Weights::copy_padded(std::int64_t row, std::int64_t first_column, std::int64_t count, void* stored) const {
  const std::int64_t real = row < rows_ ? std::clamp<std::int64_t>(columns_ - first_column, 0, count) : 0;
  auto* bytes = static_cast<std::byte*>(stored);
  copy(row * columns_ + first_column, real, bytes);
  std::fill(bytes + real * bytes_of(format_), bytes + count * bytes_of(format_), std::byte{0});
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
