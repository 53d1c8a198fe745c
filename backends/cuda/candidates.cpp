#include "cuda/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backend/backend.h"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

void add_streaming(std::vector<Candidate>& candidates, const ProjectionShape& shape) {
  constexpr std::int64_t kStepBytes = 32;  // of one row
  constexpr std::int64_t kShallowDepth = 8;
  const std::int64_t steps = shape.bytes(shape.inputs) / kStepBytes;
  for (const int warps : {8, 4, 16, 2}) {
    if (warps > 2 && steps < std::int64_t{2} * warps) continue;
    candidates.emplace_back(StreamingKernel{warps, false});
    if (shape.tokens <= most_deep_tokens(shape.precision) && steps > kShallowDepth * warps) {
      candidates.emplace_back(StreamingKernel{warps, true});
    }
  }
}

void add_tiled(std::vector<Candidate>& candidates, const ProjectionShape& shape) {
  for (int tile = 0; tile < std::ssize(kTiles); ++tile) {
    // A tile, or a cluster of them, that is at least half empty cannot win.
    const std::int64_t span = std::int64_t{kTiles[tile].tokens} * kTiles[tile].cluster;
    if (span == kTiles.front().tokens || 2 * shape.tokens > span) candidates.emplace_back(TiledKernel{tile});
  }
}

}  // namespace

std::vector<Candidate> candidates_for(const ProjectionShape& shape, Kernel kernel, const Card& card) {
  std::vector<Candidate> candidates;
  if (kernel == Kernel::best) {
    if (card.has_ampere_tensor_cores() && shape.tokens <= most_streamed_tokens(shape.precision)) {
      add_streaming(candidates, shape);
    }
    if (card.is_hopper() && shape.bytes(1) == 2 && shape.tokens > most_deep_tokens(shape.precision)) {
      add_tiled(candidates, shape);
    }
  }
  for (int rank = 0; rank < kLibrarySuggestions; ++rank) {
    candidates.emplace_back(LibraryKernel{kernel != Kernel::unfused, rank});
  }
  if (kernel == Kernel::best && (shape.gated || shape.activation != Activation::identity)) {
    candidates.emplace_back(LibraryKernel{false, 0});
  }
  return candidates;
}

// It pays once the tokens no longer stay in L2 beside the weights. But CUTLASS rounds both counts of tiles up to it,
// and runs the padding.
int swizzle_for(const ProjectionShape& shape, const Tile& tile, const Card& card) {
  if (2 * shape.bytes(shape.tokens * shape.inputs) <= card.l2_bytes) return 1;
  const std::int64_t down = ceil_div(shape.tokens, std::int64_t{tile.tokens} * tile.cluster);
  const std::int64_t across = ceil_div(shape.weight_rows(), tile.rows);
  int swizzle = 4;
  while (100 * round_up(down, swizzle) * round_up(across, swizzle) > 103 * down * across) swizzle /= 2;
  return swizzle;
}

WeightLayout layout_of(const Candidate& candidate) {
  if (std::holds_alternative<StreamingKernel>(candidate)) return WeightLayout::fragments;
  return std::holds_alternative<TiledKernel>(candidate) ? WeightLayout::permuted_rows : WeightLayout::rows;
}

std::string describe(const Candidate& candidate) {
  if (const auto* streaming = std::get_if<StreamingKernel>(&candidate)) {
    return fmt::format("streaming {} warps{}", streaming->warps, streaming->deep ? " deep" : "");
  }
  if (const auto* tiled = std::get_if<TiledKernel>(&candidate)) {
    return fmt::format("tiled {}x{}", kTiles.at(tiled->tile).tokens, kTiles.at(tiled->tile).rows);
  }
  const auto& library = std::get<LibraryKernel>(candidate);
  return fmt::format("cuBLASLt{} #{}", library.fused ? "" : " unfused", library.suggestion + 1);
}

BlockShape block_shape(const Case& spec) {
  constexpr std::int64_t kMaxElements = std::numeric_limits<std::int32_t>::max();
  constexpr std::int64_t kMaxTokens = 1 << 19;  // keeps a grid's second dimension under 65,536 for any tile
  constexpr std::int64_t kSliceMultiple = 4;    // of rows, which keeps every slice aligned to 256 bytes
  const std::int64_t d = round_up(spec.d, kWidthMultiple);
  const std::int64_t hidden = round_up(spec.hidden, kWidthMultiple);
  const std::int64_t fit = kMaxElements / std::max(d, 2 * hidden) / kSliceMultiple * kSliceMultiple;
  if (fit == 0) throw Unsupported("the CUDA backend takes d up to 2^29 and hidden up to 2^28, less 32");
  const std::int64_t tokens = std::min({spec.batch, fit, kMaxTokens});
  return {{spec.precision, tokens, d, hidden, spec.block.activation, spec.block.gated, spec.bias},
          {spec.precision, tokens, hidden, d, Activation::identity, false, spec.bias}};
}

}  // namespace ffnbench::cuda
