#include "backend/host_engine.h"

#include <omp.h>

#include <chrono>
#include <cstring>
#include <stdexcept>

#include "support/host_buffer.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

// Each thread takes an equal, contiguous share, as it does of a weight matrix in a product. So the pages that it
// touches first, and that land on its NUMA node, are about those that it will read.
void in_shares(std::int64_t bytes, const auto& work_on) {
#pragma omp parallel if (bytes > 64 * kKiB)
  {
    const std::int64_t share = round_up(ceil_div(bytes, omp_get_num_threads()), 4 * kKiB);
    const std::int64_t first = omp_get_thread_num() * share;
    if (first < bytes) work_on(first, std::min(share, bytes - first));
  }
}

class HostMemory : public Memory {
 public:
  explicit HostMemory(std::int64_t bytes) : buffer_(bytes) {}

  std::byte* data() const override { return buffer_.data(); }
  bool is_on_host() const override { return true; }

  void fill(std::uint8_t byte) override {
    in_shares(buffer_.size(),
              [&](std::int64_t first, std::int64_t count) { std::memset(data() + first, byte, count); });
  }

  void write(std::int64_t offset, std::int64_t bytes, const std::function<void(std::byte*)>& produce) override {
    if (offset + bytes > buffer_.size()) throw std::logic_error("a write passes the end of its allocation");
    produce(data() + offset);
  }

  void read(std::int64_t offset, std::int64_t /*bytes*/,
            const std::function<void(const std::byte*)>& consume) override {
    consume(data() + offset);
  }

  void replicate(std::int64_t bytes, std::int64_t stride, std::int64_t count) override {
    for (std::int64_t copy = 1; copy < count; ++copy) {
      in_shares(bytes, [&](std::int64_t first, std::int64_t size) {
        std::memcpy(data() + copy * stride + first, data() + first, size);
      });
    }
  }

 private:
  HostBuffer buffer_;
};

class HostWork : public Work {
 public:
  explicit HostWork(std::function<void(std::int64_t)> pass) : pass_(std::move(pass)) {}

  Timing run(std::int64_t first, std::int64_t count) override {
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t pass = first; pass < first + count; ++pass) pass_(pass);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return {elapsed.count(), elapsed.count()};
  }

 private:
  std::function<void(std::int64_t)> pass_;
};

}  // namespace

std::unique_ptr<Work> host_work(std::function<void(std::int64_t)> pass) {
  return std::make_unique<HostWork>(std::move(pass));
}

std::unique_ptr<Memory> HostEngine::allocate(std::int64_t bytes) { return std::make_unique<HostMemory>(bytes); }

}  // namespace ffnbench
