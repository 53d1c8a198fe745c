#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>

#include "support/integers.h"

namespace ffnbench::cpu {

struct Range {
  std::int64_t first;
  std::int64_t end;

  std::int64_t size() const { return end - first; }
};

// A range cut into parts of about equal size. It and they are multiples of `unit`.
class Parts {
 public:
  static Parts in(std::int64_t count, Range whole, std::int64_t unit = 1) { return {count, whole, unit}; }

  // A part has at least one unit, whatever `size` is.
  static Parts of_at_most(std::int64_t size, Range whole, std::int64_t unit = 1) {
    return {ceil_div(whole.size() / unit, std::max<std::int64_t>(size / unit, 1)), whole, unit};
  }

  std::int64_t count() const { return count_; }
  std::int64_t largest() const { return ceil_div(units_, count_) * unit_; }
  Range operator[](std::int64_t index) const { return {start(index), start(index + 1)}; }

 private:
  Parts(std::int64_t count, Range whole, std::int64_t unit)
      : count_(count), first_(whole.first), units_(whole.size() / unit), unit_(unit) {}

  std::int64_t start(std::int64_t index) const { return first_ + index * units_ / count_ * unit_; }

  std::int64_t count_;
  std::int64_t first_;
  std::int64_t units_;
  std::int64_t unit_;
};

// The calling thread's share within a parallel region. Of weights, those are mostly the ones on its NUMA node.
inline Range own_share(std::int64_t size, std::int64_t unit = 1) {
  return Parts::in(omp_get_num_threads(), {0, size}, unit)[omp_get_thread_num()];
}

}  // namespace ffnbench::cpu
