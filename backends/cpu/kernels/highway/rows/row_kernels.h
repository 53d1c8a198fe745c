#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "formats/formats.h"

// The products of training, on weights that lie row-major and are never packed. Each is a plain function that one
// thread calls. Widths are multiples of 32, rows start on a cache line, and strides count bytes.
//
// A tile of a result is a few tokens by as many columns as two vectors hold. Sums lie as [tile along the columns]
// [token][column], in f32.
namespace ffnbench::cpu {

// Prefetches the next panel of weights: the same columns of row after row, two rows at a time.
struct Prefetch {
  static constexpr int kRows = 2;
  static constexpr int kFractionBits = 10;  // of `width`, `pace` and `offset`, which count bytes

  const std::byte* row;
  std::int64_t width;
  std::int64_t pace;  // for each vector of weights that a kernel reads
  std::int64_t offset = 0;
};

// Multiplies a panel of weights by a tile of tokens, whose packed activations start at the panel's first input.
struct TileArgs {
  const std::byte* weights;
  std::int64_t stride;
  std::int64_t rows;
  std::int64_t columns;
  const std::byte* packed;
  float* sums;                // of the tile's first token, at column 0
  std::int64_t first_output;  // within the sums
  std::int64_t band_tokens;   // the extent of [token] in the sums
  bool adds;                  // to what they hold
  Prefetch* prefetcher;       // carries on from one tile to the next
};

using TileKernels = std::vector<void (*)(const TileArgs&)>;  // for 1, 2, … tokens

// out = bias + the total of some threads' sums, for one tile.
struct ReduceArgs {
  const float* sums;
  std::int64_t parts;
  std::int64_t part_floats;  // from one part's sums to the next
  std::int64_t tokens;
  const std::byte* bias;  // or null
  std::byte* out;
  std::int64_t stride;
  bool adds;  // to what `out` holds
};

// One tile of columns of some tokens.
struct Columns {
  const std::byte* values;
  std::int64_t stride;
  std::int64_t tokens;
};

// Some rows of a weight gradient. Its operands are packed as [tile][step][column] words: one f32, or two tokens' bf16.
struct WeightGradientArgs {
  const std::byte* deltas;  // at the word of the first row, which is in the same tile as the others
  const std::byte* inputs;
  std::int64_t steps;
  std::int64_t tiles;
  std::int64_t tile_bytes;
  float* sums;  // carries the rows from one call to the next, if there are several
  bool adds;
  std::byte* out;  // null in all but the last call
  std::int64_t stride;
  bool bypasses_cache;
  Prefetch* prefetcher;  // or null; it goes on as if these rows of weights were read
};

// For one number format, on one instruction set.
struct RowKernels {
  static constexpr int kDotRows = 4;  // that `along_rows` takes at a time

  std::int64_t tile_columns;
  std::int64_t word_tokens;
  std::int64_t gradient_rows;

  TileKernels along_rows;    // tokens · weightsᵀ
  TileKernels down_columns;  // tokens · weights
  void (*total)(const ReduceArgs&);
  void (*pack)(const Columns&, std::byte* words);
  void (*weight_gradient)(const WeightGradientArgs&);  // deltasᵀ · inputs
  void (*sum_columns)(const Columns&, std::byte* out);
};

// On the best instruction set that Highway may use. Empty on x86 without AVX2.
std::optional<RowKernels> row_kernels_for(NumberFormat format);

}  // namespace ffnbench::cpu
