#include "cpu/packing/onednn_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "cpu/device/thread_pool.h"
#include "cpu/kernels/elementwise.h"
#include "cpu/packing/bias.h"
#include "formats/small_floats.h"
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
// processors. Threads share out the outputs in whole tiles, so none writes half of another's byte.
template <typename Element, bool kNibbles = false>
void scatter(const Weights& weights, const dnnl::memory::desc& layout, const PackedLayer& places, std::byte* packed) {
  constexpr std::int64_t kTileOutputs = 64;
  constexpr std::int64_t kTileInputs = 128;
  const std::vector<std::int64_t> input_offsets = offsets_along(layout, 0);
  const std::vector<std::int64_t> output_offsets = offsets_along(layout, 1);
  const std::int64_t inputs = std::ssize(input_offsets);
  const std::int64_t outputs = std::ssize(output_offsets);
  const std::int64_t blocks = has_block_scales(weights.format()) ? layout.get_dims()[0] / kQuantBlockSize : 0;
  const std::int64_t scaled_outputs = layout.get_dims()[1];
  auto* elements = reinterpret_cast<Element*>(packed);
  auto* block_scales = reinterpret_cast<float*>(packed + places.scales);
#pragma omp parallel for schedule(static) collapse(2)
  for (std::int64_t first_output = 0; first_output < outputs; first_output += kTileOutputs) {
    for (std::int64_t first = 0; first < inputs; first += kTileInputs) {
      for (std::int64_t output = first_output; output < std::min(first_output + kTileOutputs, outputs); ++output) {
        std::array<Element, kTileInputs> part;
        std::array<std::uint16_t, kTileInputs / kQuantBlockSize> scales;
        weights.copy_padded(output, first, kTileInputs, part.data(), scales.data());
        for (std::int64_t i = 0; i < std::min(kTileInputs, inputs - first); ++i) {
          const std::int64_t at = output_offsets[output] + input_offsets[first + i];
          if constexpr (kNibbles) {
            const std::int64_t shift = at % 2 * 4;
            elements[at / 2] = (elements[at / 2] & (0xF0 >> shift)) | (part[i] & 0x0F) << shift;
          } else {
            elements[at] = part[i];
          }
        }
        for (std::int64_t i = 0, block = first / kQuantBlockSize; i < std::ssize(scales) && block < blocks;
             ++i, ++block) {
          if (output < scaled_outputs) block_scales[block * scaled_outputs + output] = from_f16(scales[i]);
        }
      }
    }
  }
}

void write_row_scales(const Weights& weights, const dnnl::memory::desc& layout, const PackedLayer& places,
                      std::byte* packed) {
  const std::vector<std::int64_t> input_offsets = offsets_along(layout, 0);
  const std::vector<std::int64_t> output_offsets = offsets_along(layout, 1);
  const std::int64_t outputs = layout.get_dims()[1];
#pragma omp parallel for schedule(static)
  for (std::int64_t output = 0; output < outputs; ++output) {
    const auto* codes = reinterpret_cast<const std::int8_t*>(packed) + output_offsets[output];
    std::int64_t sum = 0;
    for (const std::int64_t offset : input_offsets) sum += codes[offset];
    const float scale = weights.row_scale(output);
    reinterpret_cast<float*>(packed + places.scales)[output] = scale;
    reinterpret_cast<float*>(packed + places.offsets)[output] = static_cast<float>(-kCodeOffset * sum) * scale;
  }
}

}  // namespace

PackedLayer plan_packing(const dnnl::memory::desc& layout, Format format, bool has_bias) {
  const std::int64_t outputs = layout.get_dims()[1];
  auto bytes = static_cast<std::int64_t>(layout.get_size());
  const auto append = [&](std::int64_t size) {
    const std::int64_t start = round_up(bytes, kCacheLine);
    bytes = start + size;
    return start;
  };
  PackedLayer places;
  if (has_block_scales(format)) places.scales = append(layout.get_dims()[0] / kQuantBlockSize * outputs * 4);
  if (has_row_scales(format)) places = {append(outputs * 4), append(outputs * 4)};
  if (has_bias) places.bias = append(outputs * 4);

  const auto pack = [=](const Panel& panel, Memory& memory) {
    const Layer& layer = panel.layers.front();
    memory.write(0, bytes, [&](std::byte* packed) {
      switch (bits_of(format)) {
        case 32: scatter<std::uint32_t>(*layer.weights, layout, places, packed); break;
        case 16: scatter<std::uint16_t>(*layer.weights, layout, places, packed); break;
        case 8: scatter<std::uint8_t>(*layer.weights, layout, places, packed); break;
        default: scatter<std::uint8_t, true>(*layer.weights, layout, places, packed);
      }
      if (has_row_scales(format)) write_row_scales(*layer.weights, layout, places, packed);
      if (has_bias) copy_bias(layer, outputs, packed + places.bias);
    });
    return bytes;
  };
  places.packer = {fmt::format("oneDNN {} {} {} {}", layout.get_dims(), layout.get_strides(), layout.get_inner_blks(),
                               layout.get_inner_idxs()),
                   pack};
  return places;
}

}  // namespace ffnbench::cpu
