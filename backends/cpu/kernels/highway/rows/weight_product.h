#pragma once

#include <cstdint>
#include <functional>

#include "cpu/kernels/highway/rows/product_setting.h"
#include "cpu/kernels/parts.h"
#include "cpu/packing/packed_activations.h"

namespace ffnbench::cpu {

// tokens · weightsᵀ or tokens · weights. A thread takes a share of the weights, a panel at a time, and its tiles of
// tokens share the prefetching of the next.
class WeightProduct : ProductSetting {
 public:
  // Work on a panel's rows and columns that follows the product's, and does half of the prefetching.
  using Companion = std::function<void(Range rows, Range columns, Prefetch&)>;

  explicit WeightProduct(const ProductSetting& setting);

  std::int64_t scratch_bytes() const;

  // With a companion, the tokens must be one band. There is a barrier before its first call.
  void run(const Addresses& at, const Companion& companion = {}) const;

 private:
  struct WeightPanel {
    const std::byte* start;
    Range rows;
    Range columns;
    bool adds;  // to the sums of an earlier one

    std::int64_t size() const { return rows.size() * columns.size(); }
  };

  const TileKernels& tile_kernels() const { return is_along_rows_ ? row_kernels.along_rows : row_kernels.down_columns; }
  std::int64_t tile_tokens() const { return std::ssize(tile_kernels()); }
  std::int64_t sums_bytes() const { return partial_sums_ * partial_floats_ * std::int64_t{sizeof(float)}; }
  std::int64_t count_partial_sums() const;
  std::int64_t panel_columns() const;

  void multiply(const std::byte* weights, const PackedActivations& in, Range rows, Range columns, float* sums,
                const Companion& companion) const;
  void multiply_panel(const WeightPanel& panel, const PackedActivations& in, float* sums, Prefetch& prefetcher) const;
  void total(const Addresses& at, Range tokens) const;

  bool is_along_rows_;
  Parts bands_;                // of tokens
  std::int64_t partial_sums_;  // of each output, each from a thread
  std::int64_t partial_floats_;
};

}  // namespace ffnbench::cpu
