#include "cpu/kernels/highway/rows/weight_gradient.h"

#include <omp.h>

#include "formats/formats.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kWordBytes = 4;
constexpr std::int64_t kPanelRows = 128;
constexpr std::int64_t kChunkSteps = 256;
constexpr std::int64_t kInputBytes = 320 * kKiB;  // of a panel and a chunk

}  // namespace

WeightGradient::WeightGradient(const ProductSetting& setting)
    : ProductSetting(setting),
      chunks_(Parts::of_at_most(kChunkSteps, {0, ceil_div(step.right.rows, row_kernels.word_tokens)})),
      column_ranges_(
          Parts::of_at_most(kInputBytes / (chunks_.largest() * kWordBytes), {0, step.out.columns}, kQuantBlockSize)),
      column_bytes_(ceil_div(step.right.rows, row_kernels.word_tokens) * kWordBytes),
      thread_floats_(chunks_.count() > 1 ? kPanelRows * column_ranges_.largest() : 0) {}

std::int64_t WeightGradient::scratch_bytes() const { return packed_bytes() + threads * thread_floats_ * kWordBytes; }

void WeightGradient::run(const Addresses& at) const {
  pack(at);
#pragma omp barrier
  const Parts panels =
      Parts::of_at_most(kPanelRows, own_share(step.out.rows, row_kernels.gradient_rows), row_kernels.gradient_rows);
  for (std::int64_t across = 0; across < column_ranges_.count(); ++across) {
    for (std::int64_t panel = 0; panel < panels.count(); ++panel)
      write_panel(at, panels[panel], column_ranges_[across], nullptr);
  }
}

void WeightGradient::pack(const Addresses& at) const {
  const auto pack_one = [this](const Region& region, const std::byte* values, std::byte* words) {
#pragma omp for schedule(static) nowait
    for (std::int64_t column = 0; column < region.columns; column += row_kernels.tile_columns) {
      row_kernels.pack({values + column * element_bytes, stride(region), region.rows}, words + column * column_bytes_);
    }
  };
  pack_one(step.left, at.left, at.scratch);
  pack_one(step.right, at.right, at.scratch + step.left.columns * column_bytes_);
}

void WeightGradient::write_panel(const Addresses& at, Range rows, Range columns, Prefetch* prefetcher) const {
  const std::int64_t tile = row_kernels.tile_columns;
  float* sums = reinterpret_cast<float*>(at.scratch + packed_bytes()) + omp_get_thread_num() * thread_floats_;
  for (std::int64_t chunk = 0; chunk < chunks_.count(); ++chunk) {
    const Range steps = chunks_[chunk];
    const std::byte* words = at.scratch + steps.first * tile * kWordBytes;
    const bool is_last = chunk + 1 == chunks_.count();
    for (std::int64_t row = rows.first; row < rows.end; row += row_kernels.gradient_rows) {
      row_kernels.weight_gradient(
          {.deltas = words + (row - row % tile) * column_bytes_ + row % tile * kWordBytes,
           .inputs = words + (step.left.columns + columns.first) * column_bytes_,
           .steps = steps.size(),
           .tiles = columns.size() / tile,
           .tile_bytes = tile * column_bytes_,
           .sums = chunks_.count() > 1 ? sums + (row - rows.first) * columns.size() : nullptr,
           .adds = chunk > 0,
           .out = is_last ? at.out + row * stride(step.out) + columns.first * element_bytes : nullptr,
           .stride = stride(step.out),
           .bypasses_cache = bypasses_cache,
           .prefetcher = prefetcher});
    }
  }
}

}  // namespace ffnbench::cpu
