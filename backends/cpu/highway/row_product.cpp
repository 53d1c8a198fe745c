#include "cpu/highway/row_product.h"

#include <fmt/format.h>
#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>

#include "cpu/allowed_kernels.h"
#include "cpu/highway/records.h"
#include "cpu/parts.h"
#include "cpu/thread_pool.h"
#include "support/integers.h"

// Each kind of product is a class whose `run` is called by all threads of a parallel region.
namespace ffnbench::cpu {
namespace {

using Addresses = TrainingProduct::Addresses;

struct Setting {
  ProductStep step;
  Kernels kernels;
  RowKernels row_kernels;
  std::int64_t element_bytes;
  std::int64_t threads;
  bool is_cold;

  std::int64_t stride(const Region& region) const { return region.stride * element_bytes; }
};

// tokens · weightsᵀ or tokens · weights. A thread takes a share of the weights, a panel at a time, and its tiles of
// tokens share the fetching of the next.
class WeightProduct : Setting {
 public:
  explicit WeightProduct(const Setting& setting)
      : Setting(setting),
        is_along_rows_(step.right.transposed),
        bands_(Parts::of_at_most(kBandTokens, {0, step.left.rows})),
        parts_(count_parts()),
        part_floats_(bands_.largest() * step.out.columns) {}

  std::int64_t scratch_bytes() const {
    return sums_bytes() + bands_.largest() * Records::bytes_per_token(kernels, step.left.columns);
  }

  void run(const Addresses& at) const {
    const std::int64_t thread = omp_get_thread_num();
    Range rows{0, step.right.rows};
    Range columns{0, step.right.columns};
    if (is_along_rows_) {
      rows = own_share(rows.size(), kCacheLine / sizeof(float));
    } else if (parts_ > 1) {
      rows = thread < parts_ ? Parts::in(parts_, rows, kRunLength)[thread] : Range{0, 0};
    } else {
      columns = own_share(columns.size(), kRunLength);
    }
    float* sums = reinterpret_cast<float*>(at.scratch) + thread % parts_ * part_floats_;
    for (std::int64_t band = 0; band < bands_.count(); ++band) {
      const Range tokens = bands_[band];
      const Records in(kernels, tile_tokens(), tokens.size(), step.left.columns, at.scratch + sums_bytes());
      in.prepare(at.left + tokens.first * stride(step.left), stride(step.left));
      if (rows.size() > 0 && columns.size() > 0) multiply(at.right, in, rows, columns, sums);
#pragma omp barrier
      total(at, tokens);
    }
  }

 private:
  static constexpr std::int64_t kBandTokens = 156;

  struct Panel {
    const std::byte* start;
    Range rows;
    Range columns;

    std::int64_t size() const { return rows.size() * columns.size(); }
  };

  const Sweeps& sweeps() const { return is_along_rows_ ? row_kernels.along_rows : row_kernels.down_columns; }
  std::int64_t tile_tokens() const { return std::ssize(sweeps()); }
  std::int64_t sums_bytes() const { return parts_ * part_floats_ * std::int64_t{sizeof(float)}; }

  // Whole rows stream best, and lie on the thread's own NUMA node. But going down columns, each thread then has a part
  // of every sum; so once those parts would weigh, the threads share out the columns, if there are enough.
  std::int64_t count_parts() const {
    constexpr std::int64_t kLeastRowsPerToken = 32;
    const bool parts_weigh = step.right.rows < threads * bands_.largest() * kLeastRowsPerToken;
    if (is_along_rows_ || (parts_weigh && step.right.columns >= threads * kRunLength)) return 1;
    return std::min(threads, step.right.rows / kRunLength);
  }

  // Along rows, a tile's records stay in the first-level cache. Down columns, few tokens want long pieces of rows,
  // which stream best, and many want tall panels, so that their sums are loaded and stored less often.
  std::int64_t segment_columns() const {
    const std::int64_t tokens = bands_.largest();
    if (is_along_rows_) return 16 * kKiB / std::min(tokens, tile_tokens()) / kernels.record_bytes * kRunLength;
    return std::clamp(8 * kKiB / tokens, kKiB / element_bytes, 4 * kKiB / element_bytes);
  }

  void multiply(const std::byte* weights, const Records& in, Range rows, Range columns, float* sums) const {
    // Two panels at a time lie in the second-level cache.
    const std::int64_t panel_bytes = (is_along_rows_ && in.tiles() == 1 ? 96 : 192) * kKiB;
    const Parts segments = Parts::of_at_most(segment_columns(), columns, kRunLength);
    const Parts panels = Parts::of_at_most(panel_bytes / (segments.largest() * element_bytes), rows,
                                           is_along_rows_ ? RowKernels::kDotRows : kRunLength);
    const auto panel_at = [&](std::int64_t index) {
      const Range down = panels[index % panels.count()];
      const Range across = segments[index / panels.count()];
      return Panel{weights + down.first * stride(step.right) + across.first * element_bytes, down, across};
    };
    const std::int64_t count = segments.count() * panels.count();
    for (std::int64_t index = 0; index < count; ++index) {
      const Panel panel = panel_at(index);
      const bool adds = is_along_rows_ ? panel.columns.first > columns.first : panel.rows.first > rows.first;
      sweep(panel, panel_at((index + 1) % count), in, sums, adds);
    }
  }

  void sweep(const Panel& panel, const Panel& next, const Records& in, float* sums, bool adds) const {
    const std::int64_t vector_bytes = row_kernels.block_columns / 2 * row_kernels.word_tokens * element_bytes;
    Fetching fetching{next.start, next.columns.size() * element_bytes << Fetching::kFractionBits,
                      (vector_bytes << Fetching::kFractionBits) * next.size() / (2 * in.tiles() * panel.size())};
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
                            .adds = adds,
                            .fetching = &fetching});
    }
  }

  // The next band waits for this in `prepare`.
  void total(const Addresses& at, Range tokens) const {
#pragma omp for schedule(static) nowait
    for (std::int64_t column = 0; column < step.out.columns; column += row_kernels.block_columns) {
      row_kernels.total({.sums = reinterpret_cast<const float*>(at.scratch) + column * tokens.size(),
                         .parts = parts_,
                         .part_floats = part_floats_,
                         .tokens = tokens.size(),
                         .bias = at.bias == nullptr ? nullptr : at.bias + column * element_bytes,
                         .out = at.out + tokens.first * stride(step.out) + column * element_bytes,
                         .stride = stride(step.out)});
    }
  }

  bool is_along_rows_;
  Parts bands_;  // of tokens
  std::int64_t parts_;
  std::int64_t part_floats_;
};

// deltasᵀ · inputs. Both are packed first. A thread then takes consecutive rows of the gradient, a patch at a time,
// and the tokens in chunks, so that the inputs of a patch and a chunk stay in the second-level cache.
class WeightGradient : Setting {
 public:
  explicit WeightGradient(const Setting& setting)
      : Setting(setting),
        chunks_(Parts::of_at_most(kChunkSteps, {0, ceil_div(step.right.rows, row_kernels.word_tokens)})),
        segments_(Parts::of_at_most(kInputBytes / (chunks_.largest() * kWordBytes), {0, step.out.columns}, kRunLength)),
        column_bytes_(ceil_div(step.right.rows, row_kernels.word_tokens) * kWordBytes),
        thread_floats_(chunks_.count() > 1 ? kPatchRows * segments_.largest() : 0) {}

  std::int64_t scratch_bytes() const { return packed_bytes() + threads * thread_floats_ * kWordBytes; }

  void run(const Addresses& at) const {
    pack(step.left, at.left, at.scratch);
    pack(step.right, at.right, at.scratch + step.left.columns * column_bytes_);
#pragma omp barrier
    const Parts patches =
        Parts::of_at_most(kPatchRows, own_share(step.out.rows, row_kernels.spread_rows), row_kernels.spread_rows);
    for (std::int64_t segment = 0; segment < segments_.count(); ++segment) {
      for (std::int64_t patch = 0; patch < patches.count(); ++patch) multiply(at, patches[patch], segments_[segment]);
    }
    hwy::FlushStream();
  }

 private:
  static constexpr std::int64_t kWordBytes = 4;
  static constexpr std::int64_t kPatchRows = 128;
  static constexpr std::int64_t kChunkSteps = 256;
  static constexpr std::int64_t kInputBytes = 320 * kKiB;  // of a patch and a chunk

  std::int64_t packed_bytes() const { return (step.left.columns + step.right.columns) * column_bytes_; }

  void pack(const Region& region, const std::byte* values, std::byte* words) const {
#pragma omp for schedule(static) nowait
    for (std::int64_t column = 0; column < region.columns; column += row_kernels.block_columns) {
      row_kernels.pack({values + column * element_bytes, stride(region), region.rows}, words + column * column_bytes_);
    }
  }

  void multiply(const Addresses& at, Range rows, Range columns) const {
    const std::int64_t block = row_kernels.block_columns;
    float* sums = reinterpret_cast<float*>(at.scratch + packed_bytes()) + omp_get_thread_num() * thread_floats_;
    for (std::int64_t chunk = 0; chunk < chunks_.count(); ++chunk) {
      const Range steps = chunks_[chunk];
      const std::byte* words = at.scratch + steps.first * block * kWordBytes;
      const bool is_last = chunk + 1 == chunks_.count();
      for (std::int64_t row = rows.first; row < rows.end; row += row_kernels.spread_rows) {
        row_kernels.spread({.deltas = words + (row - row % block) * column_bytes_ + row % block * kWordBytes,
                            .inputs = words + (step.left.columns + columns.first) * column_bytes_,
                            .steps = steps.size(),
                            .blocks = columns.size() / block,
                            .block_bytes = block * column_bytes_,
                            .sums = sums + (row - rows.first) * columns.size(),
                            .adds = chunk > 0,
                            .out = is_last ? at.out + row * stride(step.out) + columns.first * element_bytes : nullptr,
                            .stride = stride(step.out),
                            .bypasses_cache = is_cold});
      }
    }
  }

  Parts chunks_;    // of steps, each a word of tokens
  Parts segments_;  // of a row of the gradient
  std::int64_t column_bytes_;
  std::int64_t thread_floats_;
};

// ones · deltas.
struct BiasGradient : Setting {
  static std::int64_t scratch_bytes() { return 0; }

  void run(const Addresses& at) const {
#pragma omp for schedule(static) nowait
    for (std::int64_t column = 0; column < step.right.columns; column += row_kernels.block_columns) {
      const std::int64_t offset = column * element_bytes;
      row_kernels.sum_columns({at.right + offset, stride(step.right), step.right.rows}, at.out + offset);
    }
  }
};

}  // namespace

TrainingProduct row_product(const ProductStep& step, const Case& spec) {
  const NumberFormat format = traits_of(spec.precision).storage;
  const Setting setting{step,
                        allowed_kernels(weight_format(format)).value(),
                        allowed_row_kernels(format).value(),
                        bytes_of(format),
                        spec.threads.value_or(1),
                        spec.cache == Cache::cold};
  const auto on_all_threads = [&](const auto& product) {
    const auto run = [product](const Addresses& at) {
#pragma omp parallel
      product.run(at);
    };
    return TrainingProduct{run, product.scratch_bytes(), fmt::format("Highway {}", setting.kernels.target)};
  };
  if (step.left.tensor == Tensor::ones) return on_all_threads(BiasGradient{setting});
  return step.left.transposed ? on_all_threads(WeightGradient(setting)) : on_all_threads(WeightProduct(setting));
}

}  // namespace ffnbench::cpu
