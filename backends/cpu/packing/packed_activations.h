#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/kernels/highway/kernels.h"
#include "cpu/kernels/parts.h"
#include "formats/formats.h"
#include "support/integers.h"

namespace ffnbench::cpu {

// The tokens that a product reads, as [tile][block of 32 inputs][token of the tile], each block in the form that the
// arithmetic wants. Tiles are of about equal size. The memory belongs to something else.
class PackedActivations {
 public:
  PackedActivations(const Kernels& kernels, std::int64_t tile_tokens, std::int64_t tokens, std::int64_t columns,
                    std::byte* data)
      : kernels_(&kernels),
        tokens_(tokens),
        tiles_(ceil_div(tokens, tile_tokens)),
        small_tile_(tokens / tiles_),
        large_tiles_(tokens % tiles_),
        columns_(columns),
        token_bytes_(ceil_div(columns, kQuantBlockSize) * kernels.packed_block_bytes),
        data_(data) {}

  static std::int64_t bytes_per_token(const Kernels& kernels, std::int64_t columns) {
    return ceil_div(columns, kQuantBlockSize) * kernels.packed_block_bytes + std::int64_t{sizeof(TokenScale)};
  }

  std::int64_t tiles() const { return tiles_; }
  std::int64_t first_token(std::int64_t tile) const { return tile * small_tile_ + std::min(tile, large_tiles_); }
  std::byte* packed(std::int64_t first_token) const { return data_ + first_token * token_bytes_; }
  TokenScale* scales() const { return reinterpret_cast<TokenScale*>(packed(tokens_)); }

  // `stride` counts the bytes from one token of `values` to the next. All threads of a parallel region call this.
  void pack_tokens(const std::byte* values, std::int64_t stride) const {
    const Range own = own_share(tokens_);
    for (std::int64_t tile = own.first / (small_tile_ + 1); first_token(tile) < own.end; ++tile) {
      pack_tokens(values, stride, tile, own, {0, columns_});
    }
#pragma omp barrier
  }

  // Of some tokens in a tile, the columns from the start of a block, at which `values` points. In int8, only whole
  // tokens.
  void pack_tokens(const std::byte* values, std::int64_t stride, std::int64_t tile, Range tokens, Range columns) const {
    const Range all{first_token(tile), first_token(tile + 1)};
    const std::int64_t block_bytes = all.size() * kernels_->packed_block_bytes;
    std::byte* start = packed(all.first) + columns.first / kQuantBlockSize * block_bytes;
    for (std::int64_t token = std::max(all.first, tokens.first); token < std::min(all.end, tokens.end); ++token) {
      kernels_->pack_tokens({values + token * stride, columns.size(),
                             start + (token - all.first) * kernels_->packed_block_bytes, block_bytes,
                             scales() + token});
    }
  }

 private:
  const Kernels* kernels_;
  std::int64_t tokens_;
  std::int64_t tiles_;
  std::int64_t small_tile_;   // its tokens
  std::int64_t large_tiles_;  // that have one more, and come first
  std::int64_t columns_;
  std::int64_t token_bytes_;
  std::byte* data_;
};

}  // namespace ffnbench::cpu
