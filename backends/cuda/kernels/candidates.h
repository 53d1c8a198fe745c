#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "cuda/device/card.h"
#include "cuda/kernels/shapes.h"
#include "cuda/packing/weight_layout.h"
#include "spec/case.h"

// Which kernels could run a projection on a card. Nothing here touches a GPU.
namespace ffnbench::cuda {

struct LibraryKernel {
  bool fused = true;
  int suggestion = 0;  // the rank among cuBLASLt's own
};

struct StreamingKernel {
  int warps = 4;      // that split the inputs between them
  bool deep = false;  // twice as many loads in flight in each lane
  int tiles = 1;      // of 16 weight rows, which share the loads of the tokens
};

struct TiledKernel {
  int tile = 0;  // in kTiles
};

using Candidate = std::variant<LibraryKernel, StreamingKernel, TiledKernel>;

struct Tile {
  int tokens;
  int rows;
  int cluster;
  bool ping_pong;  // two warp groups take turns on tiles of their own, or else share one
};

inline constexpr auto kTiles = std::to_array<Tile>({{64, 64, 1, true},
                                                    {64, 128, 1, true},
                                                    {128, 128, 1, false},
                                                    {128, 128, 2, false},
                                                    {128, 192, 2, true},
                                                    {128, 256, 2, false}});

constexpr bool has_tiled_kernel(Precision precision) { return traits_of(precision).storage != NumberFormat::f32; }

// In fp8 the tensor cores keep fewer bits than f32, so a thread needs room for a second set of sums to carry them into.
// Two small tiles in a cluster then stand in for a large one.
constexpr bool suits(const Tile& tile, Precision precision) {
  const bool is_small = tile.tokens * tile.rows <= 128 * 128;
  return precision == Precision::fp8 ? is_small : !is_small || tile.cluster == 1;
}

inline constexpr int kLibrarySuggestions = 4;

// True f32 has no tensor cores, and a lane holds the sums of every token itself.
constexpr std::int64_t most_tokens_in_block(Precision precision) { return precision == Precision::f32 ? 16 : 32; }
constexpr std::int64_t most_deep_tokens(Precision precision) { return precision == Precision::f32 ? 1 : 8; }

// More tiles take more registers.
constexpr int most_warps(int tiles) { return tiles == 1 ? 16 : 8; }

// Empty only without cuBLASLt. Those with the same layout are adjacent, since a change of layout repacks the weights.
std::vector<Candidate> candidates_for(const ProjectionShape& shape, Kernel kernel, const Card& card);

// How many neighbouring tiles in each direction the tiled kernel runs together.
int swizzle_for(const ProjectionShape& shape, const Tile& tile, const Card& card);

// cuBLASLt's own suggestions, in its order.
std::vector<Candidate> library_candidates(bool fused);

// All but the streaming kernel multiply a block format in f16, from a copy of the weights that is unpacked for each
// slice of each pass.
inline bool unpacks_first(Format format, const Candidate& candidate) {
  return has_block_scales(format) && !std::holds_alternative<StreamingKernel>(candidate);
}

WeightLayout layout_of(const Candidate& candidate);
std::string describe(const Candidate& candidate);

}  // namespace ffnbench::cuda
