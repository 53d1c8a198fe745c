#pragma once

#include <cstdint>

#include "cpu/kernels/highway/rows/product_setting.h"
#include "cpu/kernels/parts.h"

namespace ffnbench::cpu {

// deltasᵀ · inputs. Both are packed first. A thread then takes consecutive rows of the gradient, a panel at a time,
// and the tokens in chunks, so that the inputs of a panel and a chunk stay in the second-level cache.
class WeightGradient : ProductSetting {
 public:
  explicit WeightGradient(const ProductSetting& setting);

  std::int64_t scratch_bytes() const;
  void run(const Addresses& at) const;

  // The parts of `run`, for a caller that has other work to put between the panels: `pack` by all threads, a barrier,
  // and then panels of any size, provided that the tokens are one chunk.
  void pack(const Addresses& at) const;
  void write_panel(const Addresses& at, Range rows, Range columns, Prefetch* prefetcher) const;

 private:
  std::int64_t packed_bytes() const { return (step.left.columns + step.right.columns) * column_bytes_; }

  Parts chunks_;         // of steps, each a word of tokens
  Parts column_ranges_;  // of a row of the gradient
  std::int64_t column_bytes_;
  std::int64_t thread_floats_;
};

}  // namespace ffnbench::cpu
