#pragma once

#include <cstdint>

#include "cpu/highway/kernels.h"
#include "cpu/layer_copies.h"

namespace ffnbench::cpu {

// A layer packed for our kernels, as [strips | row scales | bias], the last two in f32 and only if it has them.
//
// A strip is as many rows as a vector has lanes, in the order in which a product reads it:
//
//   [run of 32 inputs] { [step] [row] word,  then in q8_0 and q4_0: [row] f16 scale }
//
// A word is the adjacent inputs of a row that one lane multiplies at once: one f32 or f16, two bf16, four 8-bit
// codes, or eight 4-bit ones, the first four in the low halves of its bytes. Codes are offset to be unsigned.
class Strips {
 public:
  Strips(LayerCopies& copies, const Kernels& kernels);  // packs the copies

  std::int64_t count() const { return count_; }  // even, so that a product can take them in pairs
  std::int64_t runs() const { return runs_; }
  std::int64_t run_bytes() const { return run_bytes_; }

  const std::byte* strip(std::int64_t pass, std::int64_t index) const {
    return copies_->for_pass(pass) + index * runs_ * run_bytes_;
  }
  const float* row_scales(std::int64_t pass, std::int64_t index) const { return floats(pass, scales_at_, index); }
  const float* bias(std::int64_t pass, std::int64_t index) const { return floats(pass, bias_at_, index); }

 private:
  const float* floats(std::int64_t pass, std::int64_t offset, std::int64_t index) const {
    return offset == 0 ? nullptr : reinterpret_cast<const float*>(copies_->for_pass(pass) + offset) + index * rows_;
  }
  void write_strip(std::int64_t index, std::byte* to) const;

  const LayerCopies* copies_;
  std::int64_t rows_;
  std::int64_t word_inputs_;
  std::int64_t count_;
  std::int64_t runs_;
  std::int64_t run_bytes_;
  std::int64_t scales_at_ = 0;
  std::int64_t bias_at_ = 0;
};

}  // namespace ffnbench::cpu
