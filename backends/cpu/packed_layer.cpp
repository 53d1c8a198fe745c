#include "cpu/packed_layer.h"

#include <algorithm>
#include <array>
#include <vector>

#include "cpu/thread_pool.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

// In any of oneDNN's layouts, an element's offset is the sum of one term for each dimension. These are the terms
// of one dimension, for its padding too.
std::vector<std::int64_t> offsets_along(const dnnl::memory::desc& layout, int dimension) {
  const dnnl::memory::dims blocks = layout.get_inner_blks();
  const dnnl::memory::dims blocked_dimensions = layout.get_inner_idxs();
  const std::int64_t outer_stride = layout.get_strides()[dimension];
  std::vector<std::int64_t> offsets(layout.get_padded_dims()[dimension]);
  for (std::int64_t index = 0; index < std::ssize(offsets); ++index) {
    std::int64_t rest = index;
    std::int64_t stride = 1;
    for (std::size_t level = blocks.size(); level-- > 0; stride *= blocks[level]) {
      if (blocked_dimensions[level] != dimension) continue;
      offsets[index] += rest % blocks[level] * stride;
      rest /= blocks[level];
    }
    offsets[index] += rest * outer_stride;
  }
  return offsets;
}

// Not oneDNN's reorder, which needs the whole matrix in memory, and for f16 has only reference code on most
// processors.
template <typename Element>
void scatter(const Weights& weights, const dnnl::memory::desc& layout, std::byte* packed) {
  constexpr std::int64_t kTileOutputs = 64;
  constexpr std::int64_t kTileInputs = 128;
  const std::vector<std::int64_t> input_offsets = offsets_along(layout, 0);
  const std::vector<std::int64_t> output_offsets = offsets_along(layout, 1);
  const std::int64_t inputs = std::ssize(input_offsets);
  const std::int64_t outputs = std::ssize(output_offsets);
#pragma omp parallel for schedule(static) collapse(2)
  for (std::int64_t first_output = 0; first_output < outputs; first_output += kTileOutputs) {
    for (std::int64_t first = 0; first < inputs; first += kTileInputs) {
      for (std::int64_t output = first_output; output < std::min(first_output + kTileOutputs, outputs); ++output) {
        std::array<Element, kTileInputs> run;
        weights.copy_padded(output, first, kTileInputs, run.data());
        Element* to = reinterpret_cast<Element*>(packed) + output_offsets[output];
        for (std::int64_t i = 0; i < std::min(kTileInputs, inputs - first); ++i) to[input_offsets[first + i]] = run[i];
      }
    }
  }
}

}  // namespace

void PackedLayer::pack(const dnnl::memory::desc& layout) {
  constexpr std::int64_t kCacheLine = 64;
  if (layout == layout_) return;
  const Weights& matrix = *layer_.weights;
  const std::int64_t outputs = layout.get_dims()[1];
  bias_offset_ = round_up(static_cast<std::int64_t>(layout.get_size()), kCacheLine);
  stride_ = bias_offset_ + (layer_.bias ? round_up(outputs * bytes_of(NumberFormat::f32), kCacheLine) : 0);
  if (buffer_.size() < stride_ * copies_) {
    buffer_ = {};  // first, so that the two never exist together
    buffer_ = HostBuffer(stride_ * copies_);
  }

  (bytes_of(matrix.format()) == 4 ? scatter<std::uint32_t> : scatter<std::uint16_t>)(matrix, layout, weights(0));
  if (layer_.bias) {
    parallel_fill(bias(0), std::byte{0}, stride_ - bias_offset_);
    layer_.bias->read(0, {reinterpret_cast<float*>(bias(0)), static_cast<std::size_t>(matrix.rows())});
  }
  for (std::int64_t copy = 1; copy < copies_; ++copy) parallel_copy(weights(copy), weights(0), stride_);
  layout_ = layout;
}

}  // namespace ffnbench::cpu
