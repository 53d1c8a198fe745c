#include "cuda/kernels/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

// Small weights leave the tokens a larger share of the loads, so there a block takes more rows. That also makes it
// worth streaming them again, mostly from L2, for further blocks of tokens.
std::vector<int> streamed_tiles(const ProjectionShape& shape) {
  constexpr std::int64_t kMostTokens = 256;
  if (!is_quantised(shape.weight_format())) {
    return shape.tokens <= most_tokens_in_block(shape.precision) ? std::vector{1} : std::vector<int>();
  }
  if (shape.tokens <= most_deep_tokens(shape.precision)) return {1, 2};
  if (shape.tokens <= 16) return {2};
  return shape.tokens <= kMostTokens ? std::vector{2, 4} : std::vector<int>();
}

void add_streaming(std::vector<Candidate>& candidates, const ProjectionShape& shape) {
  constexpr std::int64_t kShallowDepth = 8;
  const std::int64_t steps = shape.row_bytes() / kStepBytes;
  for (const int tiles : streamed_tiles(shape)) {
    for (const int warps : {8, 4, 16, 2}) {
      if (warps > most_warps(tiles) || (warps > 2 && steps < std::int64_t{2} * warps)) continue;
      candidates.emplace_back(StreamingKernel{warps, false, tiles});
      if (tiles == 1 && shape.tokens <= most_deep_tokens(shape.precision) && steps > kShallowDepth * warps) {
        candidates.emplace_back(StreamingKernel{warps, true, tiles});
      }
    }
  }
}

void add_tiled(std::vector<Candidate>& candidates, const ProjectionShape& shape) {
  for (int tile = 0; tile < std::ssize(kTiles); ++tile) {
    if (!suits(kTiles[tile], shape.precision)) continue;
    // A tile, or a cluster of them, that is at least half empty cannot win.
    const std::int64_t span = std::int64_t{kTiles[tile].tokens} * kTiles[tile].cluster;
    if (span == kTiles.front().tokens || 2 * shape.tokens > span) candidates.emplace_back(TiledKernel{tile});
  }
}

}  // namespace

std::vector<Candidate> library_candidates(bool fused) {
  std::vector<Candidate> candidates(kLibrarySuggestions);
  for (int rank = 0; rank < kLibrarySuggestions; ++rank) candidates[rank] = LibraryKernel{fused, rank};
  return candidates;
}

std::vector<Candidate> candidates_for(const ProjectionShape& shape, Kernel kernel, const Card& card) {
  std::vector<Candidate> candidates;
  if (kernel == Kernel::best) {
    if (card.has_ampere_tensor_cores()) add_streaming(candidates, shape);
    if (card.is_hopper() && has_tiled_kernel(shape.precision) && shape.tokens > most_deep_tokens(shape.precision)) {
      add_tiled(candidates, shape);
    }
  }
  if (!card.has_library) return candidates;
  std::ranges::copy(library_candidates(kernel != Kernel::unfused), std::back_inserter(candidates));
  if (kernel == Kernel::best && (shape.gated || shape.activation != Activation::identity)) {
    candidates.emplace_back(LibraryKernel{false, 0});
  }
  return candidates;
}

// CUTLASS's swizzle pays once the tokens no longer stay in L2 beside the weights. But it rounds both counts of tiles up
// to a multiple of the swizzle and runs the padding, so that is held to 3%.
int swizzle_for(const ProjectionShape& shape, const Tile& tile, const Card& card) {
  if (2 * shape.tokens * shape.row_bytes() <= card.l2_bytes) return 1;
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
    return fmt::format("streaming {} warps{}{}", streaming->warps, streaming->deep ? " deep" : "",
                       streaming->tiles > 1 ? fmt::format(" {} rows", streaming->tiles * kPanelRows) : "");
  }
  if (const auto* tiled = std::get_if<TiledKernel>(&candidate)) {
    const Tile& tile = kTiles.at(tiled->tile);
    return fmt::format("tiled {}x{}{}", tile.tokens, tile.rows, tile.cluster > 1 ? " paired" : "");
  }
  const auto& library = std::get<LibraryKernel>(candidate);
  return fmt::format("cuBLASLt{} #{}", library.fused ? "" : " unfused", library.suggestion + 1);
}

}  // namespace ffnbench::cuda
