#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/highway/records.h"
#include "cpu/highway/strips.h"
#include "cpu/parts.h"
#include "ffn/matrix.h"

// How a product on strips is cut into work for threads.
namespace ffnbench::cpu {

inline constexpr std::int64_t kMostBandTokens = 288;

// out = act(weights · in + bias), or with a gate, out = act(gate · in + bias) ⊙ (weights · in + bias).
struct Product {
  const Records* in;
  const Strips* gate;  // or null
  const Strips* weights;
  Activation activation;
  Matrix* out;
  const Records* out_records = nullptr;  // made of `out` as it grows, by the core that holds it
};

// A pair of strips, for a band of consecutive tiles.
struct Task {
  const Strips* layers[2];
  std::int64_t strips[2];
  Range outputs;
  Range tiles;
};

// Tasks go band by band, so that a band's records stay in the cache while the weights pass by.
class Tasks {
 public:
  Tasks(const Product& product, const Kernels& kernels, std::int64_t threads)
      : product_(&product),
        pair_outputs_((product.gate != nullptr ? 1 : 2) * std::int64_t{kernels.strip_rows}),
        pairs_(ceil_div(product.out->columns(), pair_outputs_)),
        unit_pairs_(product.out_records != nullptr ? kRunLength / pair_outputs_ : 1),
        band_units_(ceil_div(pairs_, unit_pairs_)) {
    // More bands read the weights more often, which is worth it only to keep many threads evenly busy.
    constexpr std::int64_t kUnitsPerThread = 4;
    constexpr std::int64_t kLeastBandTiles = 4;
    const std::int64_t tiles = product.in->tiles();
    const std::int64_t for_balance =
        std::min(ceil_div(kUnitsPerThread * threads, band_units_), tiles / kLeastBandTiles);
    bands_ = std::max(ceil_div(tiles, kMostBandTokens / kernels.tile_tokens), for_balance);
  }

  std::int64_t size() const { return bands_ * pairs_; }

  // A unit is the tasks that stay with one thread.
  std::int64_t units() const { return bands_ * band_units_; }
  std::int64_t first_of(std::int64_t unit) const {
    return unit / band_units_ * pairs_ + unit % band_units_ * unit_pairs_;
  }

  Task operator[](std::int64_t index) const {
    const std::int64_t band = index / pairs_;
    const std::int64_t pair = index % pairs_;
    const bool gated = product_->gate != nullptr;
    return {{gated ? product_->gate : product_->weights, product_->weights},
            {gated ? pair : 2 * pair, gated ? pair : 2 * pair + 1},
            {pair * pair_outputs_, std::min((pair + 1) * pair_outputs_, product_->out->columns())},
            Parts::in(bands_, {0, product_->in->tiles()})[band]};
  }

 private:
  const Product* product_;
  std::int64_t pair_outputs_;
  std::int64_t pairs_;
  std::int64_t unit_pairs_;
  std::int64_t band_units_;
  std::int64_t bands_;
};

}  // namespace ffnbench::cpu
