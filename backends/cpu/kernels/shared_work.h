#pragma once

#include <omp.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/device/thread_pool.h"
#include "cpu/kernels/parts.h"

namespace ffnbench::cpu {

// Cores rarely keep pace with each other. So a thread works through its own share from the front, and then helps its
// neighbour from the back. Each claim takes half of what is left, because it is an atomic operation, which stalls until
// the core's earlier stores are done.
class SharedWork {
 public:
  // All threads of a parallel region call this, with a barrier between one call and the next.
  void share_out(std::int64_t units, auto work_on) {
    const int thread = omp_get_thread_num();
    const Range own = own_share(units);
    left_[thread].units = {static_cast<std::uint32_t>(own.first), static_cast<std::uint32_t>(own.end)};
    while (const auto piece = claim(thread, true)) work_on(*piece);
    while (const auto piece = claim((thread + 1) % omp_get_num_threads(), false)) work_on(*piece);
  }

 private:
  struct alignas(8) Units {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };
  struct alignas(2 * kCacheLine) Left {  // lines are fetched in pairs
    std::atomic<Units> units;
  };

  std::optional<Range> claim(int owner, bool from_front) {
    std::atomic<Units>& left = left_[owner].units;
    for (Units seen = left; seen.first < seen.end;) {
      const std::uint32_t half = (seen.end - seen.first + 1) / 2;
      const std::uint32_t cut = from_front ? seen.first + half : seen.end - half;
      if (left.compare_exchange_weak(seen, from_front ? Units{cut, seen.end} : Units{seen.first, cut})) {
        return from_front ? Range{seen.first, cut} : Range{cut, seen.end};
      }
    }
    return std::nullopt;
  }

  std::vector<Left> left_ = std::vector<Left>(omp_get_max_threads());
};

}  // namespace ffnbench::cpu
