#include "cpu/kernels/highway/rows/weight_product.h"

#include <omp.h>

#include <algorithm>

#include "cpu/device/thread_pool.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kBandTokens = 156;  // whole tiles of 6 and of 12, enough to hide the prefetching of the weights

}  // namespace

WeightProduct::WeightProduct(const ProductSetting& setting)
    : ProductSetting(setting),
      is_along_rows_(step.right.transposed),
      bands_(Parts::of_at_most(kBandTokens, {0, step.left.rows})),
      partial_sums_(count_partial_sums()),
      partial_floats_(bands_.largest() * step.out.columns) {}

std::int64_t WeightProduct::scratch_bytes() const {
  return sums_bytes() + bands_.largest() * PackedActivations::bytes_per_token(kernels, step.left.columns);
}

void WeightProduct::run(const Addresses& at, const Companion& companion) const {
  const std::int64_t thread = omp_get_thread_num();
  Range rows{0, step.right.rows};
  Range columns{0, step.right.columns};
  if (is_along_rows_) {
    rows = own_share(rows.size(), kCacheLine / sizeof(float));
  } else if (partial_sums_ > 1) {
    rows = thread < partial_sums_ ? Parts::in(partial_sums_, rows, kQuantBlockSize)[thread] : Range{0, 0};
  } else {
    columns = own_share(columns.size(), kQuantBlockSize);
  }
  float* sums = reinterpret_cast<float*>(at.scratch) + thread % partial_sums_ * partial_floats_;
  for (std::int64_t band = 0; band < bands_.count(); ++band) {
    const Range tokens = bands_[band];
    const PackedActivations in(kernels, tile_tokens(), tokens.size(), step.left.columns, at.scratch + sums_bytes());
    in.pack_tokens(at.left + tokens.first * stride(step.left), stride(step.left));
    if (rows.size() > 0 && columns.size() > 0) multiply(at.right, in, rows, columns, sums, companion);
#pragma omp barrier
    total(at, tokens);
  }
}

// Whole rows stream best, and lie on the thread's own NUMA node. But going down columns, each thread then has a part
// of every sum; so once adding up those parts would take noticeable time, the threads share out the columns, if there
// are enough.
std::int64_t WeightProduct::count_partial_sums() const {
  constexpr std::int64_t kLeastRowsPerToken = 32;
  const bool parts_weigh = step.right.rows < threads * bands_.largest() * kLeastRowsPerToken;
  if (is_along_rows_ || (parts_weigh && step.right.columns >= threads * kQuantBlockSize)) return 1;
  return std::min(threads, step.right.rows / kQuantBlockSize);
}

// Along rows, a tile's packed activations stay in the first-level cache. Down columns, few tokens want long pieces of
// rows, which stream best, and many want tall panels, so that their sums are loaded and stored less often.
std::int64_t WeightProduct::panel_columns() const {
  const std::int64_t tokens = bands_.largest();
  if (is_along_rows_) return 16 * kKiB / std::min(tokens, tile_tokens()) / kernels.packed_block_bytes * kQuantBlockSize;
  return std::clamp(16 * kKiB / tokens, kKiB / element_bytes, 4 * kKiB / element_bytes);
}

void WeightProduct::multiply(const std::byte* weights, const PackedActivations& in, Range rows, Range columns,
                             float* sums, const Companion& companion) const {
  // Two panels at a time lie in the second-level cache.
  const std::int64_t panel_bytes = (is_along_rows_ && in.tiles() == 1 ? 96 : 192) * kKiB;
  const Parts column_ranges = Parts::of_at_most(panel_columns(), columns, kQuantBlockSize);
  const Parts panels = Parts::of_at_most(panel_bytes / (column_ranges.largest() * element_bytes), rows,
                                         is_along_rows_ ? RowKernels::kDotRows : kQuantBlockSize);
  // Along the rows first, so that what the processor fetches past a panel's right edge is soon of use.
  const auto panel_at = [&](std::int64_t index) {
    const Range down = panels[index / column_ranges.count()];
    const Range across = column_ranges[index % column_ranges.count()];
    return WeightPanel{weights + down.first * stride(step.right) + across.first * element_bytes, down, across,
                       is_along_rows_ ? across.first > columns.first : down.first > rows.first};
  };
  const std::int64_t fetchers = companion ? 2 : 1;
  const std::int64_t vector_bytes = row_kernels.tile_columns / 2 * row_kernels.word_tokens * element_bytes;
  const std::int64_t count = column_ranges.count() * panels.count();
  for (std::int64_t index = 0; index < count; ++index) {
    const WeightPanel panel = panel_at(index);
    const WeightPanel next = panel_at((index + 1) % count);
    const std::int64_t pace =
        (vector_bytes << Prefetch::kFractionBits) * next.size() / (Prefetch::kRows * fetchers * panel.size());
    Prefetch prefetcher{next.start, next.columns.size() * element_bytes << Prefetch::kFractionBits, pace / in.tiles()};
    multiply_panel(panel, in, sums, prefetcher);
    prefetcher.pace = pace;
    if (companion) companion(panel.rows, panel.columns, prefetcher);
  }
}

void WeightProduct::multiply_panel(const WeightPanel& panel, const PackedActivations& in, float* sums,
                                   Prefetch& prefetcher) const {
  const std::int64_t run = (is_along_rows_ ? panel.columns : panel.rows).first / kQuantBlockSize;
  for (std::int64_t tile = 0; tile < in.tiles(); ++tile) {
    const std::int64_t token = in.first_token(tile);
    const std::int64_t tokens = in.first_token(tile + 1) - token;
    tile_kernels()[tokens - 1]({.weights = panel.start,
                                .stride = stride(step.right),
                                .rows = panel.rows.size(),
                                .columns = panel.columns.size(),
                                .packed = in.packed(token) + run * tokens * kernels.packed_block_bytes,
                                .sums = sums + token * row_kernels.tile_columns,
                                .first_output = (is_along_rows_ ? panel.rows : panel.columns).first,
                                .band_tokens = in.first_token(in.tiles()),
                                .adds = panel.adds,
                                .prefetcher = &prefetcher});
  }
}

// The next band waits for this in `pack_tokens`.
void WeightProduct::total(const Addresses& at, Range tokens) const {
#pragma omp for schedule(static) nowait
  for (std::int64_t column = 0; column < step.out.columns; column += row_kernels.tile_columns) {
    row_kernels.total({.sums = reinterpret_cast<const float*>(at.scratch) + column * tokens.size(),
                       .parts = partial_sums_,
                       .part_floats = partial_floats_,
                       .tokens = tokens.size(),
                       .bias = at.bias == nullptr ? nullptr : at.bias + column * element_bytes,
                       .out = at.out + tokens.first * stride(step.out) + column * element_bytes,
                       .stride = stride(step.out),
                       .adds = step.accumulates});
  }
}

}  // namespace ffnbench::cpu
