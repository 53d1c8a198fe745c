#pragma once

#include <cstdint>

#include "backend/engine.h"
#include "cpu/kernels/highway/kernels.h"

namespace ffnbench::cpu {

// The layout of one projection for our kernels: [micro-panels | row scales | bias], the last two in f32 and only if it
// has them. As in BLIS, a micro-panel is as many rows as a vector has lanes, in the order in which a kernel reads it:
//
//   [block of 32 inputs] { [step] [row] word,  then in a block format: [row] f16 scale }
//
// A word is the adjacent inputs of a row that one lane multiplies at once: one f32 or f16, two bf16, four 8-bit
// codes, or eight 4-bit ones, the first four in the low halves of its bytes. Codes are offset to be unsigned.
class MicroPanels {
 public:
  MicroPanels(const Region& weights, bool has_bias, const Kernels& kernels);

  Packer packer() const;

  std::int64_t blocks() const { return blocks_; }
  std::int64_t block_bytes() const { return block_bytes_; }

  // Of one micro-panel, within a packed copy. Their count is even, so that a kernel can take them in pairs.
  const std::byte* panel(const std::byte* copy, std::int64_t index) const {
    return copy + index * blocks_ * block_bytes_;
  }
  const float* row_scales(const std::byte* copy, std::int64_t index) const { return floats(copy, scales_at_, index); }
  const float* bias(const std::byte* copy, std::int64_t index) const { return floats(copy, bias_at_, index); }

 private:
  const float* floats(const std::byte* copy, std::int64_t offset, std::int64_t index) const {
    return offset == 0 ? nullptr : reinterpret_cast<const float*>(copy + offset) + index * rows_;
  }
  void write(const Layer& layer, std::byte* copy) const;
  void write_panel(const Weights& weights, std::int64_t index, std::byte* to) const;

  std::int64_t rows_;
  std::int64_t word_inputs_;
  std::int64_t count_;
  std::int64_t blocks_;
  std::int64_t block_bytes_;
  std::int64_t bytes_;
  std::int64_t scales_at_ = 0;
  std::int64_t bias_at_ = 0;
};

}  // namespace ffnbench::cpu
