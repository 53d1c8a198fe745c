#pragma once

#include <cstdint>

#include "cpu/highway/rows/product_setting.h"
#include "cpu/parts.h"

namespace ffnbench::cpu {

// deltasᵀ · inputs. Both are packed first. A thread then takes consecutive rows of the gradient, a patch at a time,
// and the tokens in chunks, so that the inputs of a patch and a chunk stay in the second-level cache.
class WeightGradient : ProductSetting {
 public:
  explicit WeightGradient(const ProductSetting& setting);

  std::int64_t scratch_bytes() const;
  void run(const Addresses& at) const;

  // The parts of `run`, for a caller that has other work to put between the patches: `pack` by all threads, a barrier,
  // and then patches of any size, provided that the tokens are one chunk.
  void pack(const Addresses& at) const;
  void write_patch(const Addresses& at, Range rows, Range columns, Fetching* fetching) const;

 private:
  std::int64_t packed_bytes() const { return (step.left.columns + step.right.columns) * column_bytes_; }

  Parts chunks_;    // of steps, each a word of tokens
  Parts segments_;  // of a row of the gradient
  std::int64_t column_bytes_;
  std::int64_t thread_floats_;
};

}  // namespace ffnbench::cpu
