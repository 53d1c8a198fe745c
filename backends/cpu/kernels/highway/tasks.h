#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/kernels/parts.h"
#include "formats/formats.h"
#include "support/integers.h"

// How a product is cut into work for threads. kernels.h draws it.
namespace ffnbench::cpu {

inline constexpr std::int64_t kMostBandTokens = 288;

// A pair of micro-panels, for a band of consecutive tiles. With a gate, the first is the gate's.
struct Task {
  std::int64_t panels[2];
  Range outputs;
  Range tiles;
};

// Tasks go band by band, so that a band's packed activations stay in the cache while the weights pass by.
class Tasks {
 public:
  struct Shape {
    std::int64_t outputs;
    std::int64_t panel_rows;
    bool gated;
    bool packs_output;  // a quantisation block at a time, which must then stay with one thread
    std::int64_t tiles;
    std::int64_t tile_tokens;
  };

  Tasks(const Shape& shape, std::int64_t threads)
      : shape_(shape),
        pair_outputs_((shape.gated ? 1 : 2) * shape.panel_rows),
        pairs_(ceil_div(shape.outputs, pair_outputs_)),
        unit_pairs_(shape.packs_output ? kQuantBlockSize / pair_outputs_ : 1),
        band_units_(ceil_div(pairs_, unit_pairs_)) {
    // More bands read the weights more often, which is worth it only to keep many threads evenly busy.
    constexpr std::int64_t kUnitsPerThread = 4;
    constexpr std::int64_t kLeastBandTiles = 4;
    const std::int64_t for_balance =
        std::min(ceil_div(kUnitsPerThread * threads, band_units_), shape.tiles / kLeastBandTiles);
    bands_ = std::max(ceil_div(shape.tiles, kMostBandTokens / shape.tile_tokens), for_balance);
  }

  std::int64_t size() const { return bands_ * pairs_; }

  // A unit is the tasks that stay with one thread.
  std::int64_t units() const { return bands_ * band_units_; }
  std::int64_t first_of(std::int64_t unit) const {
    return unit / band_units_ * pairs_ + unit % band_units_ * unit_pairs_;
  }

  Task operator[](std::int64_t index) const {
    const std::int64_t pair = index % pairs_;
    return {{shape_.gated ? pair : 2 * pair, shape_.gated ? pair : 2 * pair + 1},
            {pair * pair_outputs_, std::min((pair + 1) * pair_outputs_, shape_.outputs)},
            Parts::in(bands_, {0, shape_.tiles})[index / pairs_]};
  }

 private:
  Shape shape_;
  std::int64_t pair_outputs_;
  std::int64_t pairs_;
  std::int64_t unit_pairs_;
  std::int64_t band_units_;
  std::int64_t bands_;
};

}  // namespace ffnbench::cpu
