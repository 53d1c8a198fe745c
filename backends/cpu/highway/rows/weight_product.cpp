#include "cpu/highway/rows/weight_product.h"

#include <omp.h>

#include <algorithm>

#include "cpu/thread_pool.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kBandTokens = 156;  // whole tiles of 6 and of 12, enough to hide the fetching of the weights

}  // namespace

WeightProduct::WeightProduct(const ProductSetting& setting)
    : ProductSetting(setting),
      is_along_rows_(step.right.transposed),
      bands_(Parts::of_at_most(kBandTokens, {0, step.left.rows})),
      partial_sums_(count_partial_sums()),
      partial_floats_(bands_.largest() * step.out.columns) {}

std::int64_t WeightProduct::scratch_bytes() const {
  return sums_bytes() + bands_.largest() * Records::bytes_per_token(kernels, step.left.columns);
}

void WeightProduct::run(const Addresses& at, const Companion& companion) const {
  const std::int64_t thread = omp_get_thread_num();
  Range rows{0, step.right.rows};
  Range columns{0, step.right.columns};
  if (is_along_rows_) {
    rows = own_share(rows.size(), kCacheLine / sizeof(float));
  } else if (partial_sums_ > 1) {
    rows = thread < partial_sums_ ? Parts::in(partial_sums_, rows, kRunLength)[thread] : Range{0, 0};
  } else {
    columns = own_share(columns.size(), kRunLength);
  }
  float* sums = reinterpret_cast<float*>(at.scratch) + thread % partial_sums_ * partial_floats_;
  for (std::int64_t band = 0; band < bands_.count(); ++band) {
    const Range tokens = bands_[band];
    const Records in(kernels, tile_tokens(), tokens.size(), step.left.columns, at.scratch + sums_bytes());
    in.prepare(at.left + tokens.first * stride(step.left), stride(step.left));
    if (rows.size() > 0 && columns.size() > 0) multiply(at.right, in, rows, columns, sums, companion);
#pragma omp barrier
    total(at, tokens);
  }
}

// Whole rows stream best, and lie on the thread's own NUMA node. But going down columns, each thread then has a part
// of every sum; so once those parts would weigh, the threads share out the columns, if there are enough.
std::int64_t WeightProduct::count_partial_sums() const {
  constexpr std::int64_t kLeastRowsPerToken = 32;
  const bool parts_weigh = step.right.rows < threads * bands_.largest() * kLeastRowsPerToken;
  if (is_along_rows_ || (parts_weigh && step.right.columns >= threads * kRunLength)) return 1;
  return std::min(threads, step.right.rows / kRunLength);
}

// Along rows, a tile's records stay in the first-level cache. Down columns, few tokens want long pieces of rows, which
// stream best, and many want tall panels, so that their sums are loaded and stored less often.
std::int64_t WeightProduct::segment_columns() const {
  const std::int64_t tokens = bands_.largest();
  if (is_along_rows_) return 16 * kKiB / std::min(tokens, tile_tokens()) / kernels.record_bytes * kRunLength;
  return std::clamp(16 * kKiB / tokens, kKiB / element_bytes, 4 * kKiB / element_bytes);
}

void WeightProduct::multiply(const std::byte* weights, const Records& in, Range rows, Range columns, float* sums,
                             const Companion& companion) const {
  // Two panels at a time lie in the second-level cache.
  const std::int64_t panel_bytes = (is_along_rows_ && in.tiles() == 1 ? 96 : 192) * kKiB;
  const Parts segments = Parts::of_at_most(segment_columns(), columns, kRunLength);
  const Parts panels = Parts::of_at_most(panel_bytes / (segments.largest() * element_bytes), rows,
                                         is_along_rows_ ? RowKernels::kDotRows : kRunLength);
  // Along the rows first, so that what the processor fetches past the end of a segment is soon of use.
  const auto panel_at = [&](std::int64_t index) {
    const Range down = panels[index / segments.count()];
    const Range across = segments[index % segments.count()];
    return Panel{weights + down.first * stride(step.right) + across.first * element_bytes, down, across,
                 is_along_rows_ ? across.first > columns.first : down.first > rows.first};
  };
  const std::int64_t fetchers = companion ? 2 : 1;
  const std::int64_t vector_bytes = row_kernels.block_columns / 2 * row_kernels.word_tokens * element_bytes;
  const std::int64_t count = segments.count() * panels.count();
  for (std::int64_t index = 0; index < count; ++index) {
    const Panel panel = panel_at(index);
    const Panel next = panel_at((index + 1) % count);
    const std::int64_t pace =
        (vector_bytes << Fetching::kFractionBits) * next.size() / (Fetching::kRows * fetchers * panel.size());
    Fetching fetching{next.start, next.columns.size() * element_bytes << Fetching::kFractionBits, pace / in.tiles()};
    sweep(panel, in, sums, fetching);
    fetching.pace = pace;
    if (companion) companion(panel.rows, panel.columns, fetching);
  }
}

void WeightProduct::sweep(const Panel& panel, const Records& in, float* sums, Fetching& fetching) const {
  const std::int64_t run = (is_along_rows_ ? panel.columns : panel.rows).first / kRunLength;
  for (std::int64_t tile = 0; tile < in.tiles(); ++tile) {
    const std::int64_t token = in.first_token(tile);
    const std::int64_t tokens = in.first_token(tile + 1) - token;
    sweeps()[tokens - 1]({.weights = panel.start,
                          .stride = stride(step.right),
                          .rows = panel.rows.size(),
                          .columns = panel.columns.size(),
                          .records = in.records(token) + run * tokens * kernels.record_bytes,
                          .sums = sums + token * row_kernels.block_columns,
                          .first_output = (is_along_rows_ ? panel.rows : panel.columns).first,
                          .band_tokens = in.first_token(in.tiles()),
                          .adds = panel.adds,
                          .fetching = &fetching});
  }
}

// The next band waits for this in `prepare`.
void WeightProduct::total(const Addresses& at, Range tokens) const {
#pragma omp for schedule(static) nowait
  for (std::int64_t column = 0; column < step.out.columns; column += row_kernels.block_columns) {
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
