#include "cpu/layer_copies.h"

#include <algorithm>
#include <stdexcept>

#include "cpu/thread_pool.h"
#include "support/integers.h"

namespace ffnbench::cpu {

LayerCopies::LayerCopies(Layer layer, std::int64_t copies) : layer_(std::move(layer)), copies_(copies) {
  if (!layer_.weights) return;
  buffer_ = HostBuffer(copies * most_bytes(weights().format(), weights().rows(), weights().columns()));
}

std::int64_t LayerCopies::most_bytes(WeightFormat format, std::int64_t outputs, std::int64_t inputs) {
  constexpr std::int64_t kLargestTile = 64;  // of any layout, in either direction
  const std::int64_t columns = round_up(inputs, kLargestTile);
  const std::int64_t floats = 3 + (has_run_scales(format) ? columns / kRunLength : 0);  // bias, offset and scales
  return round_up(outputs, kLargestTile) * (columns * bits_of(format) / 8 + floats * bytes_of(NumberFormat::f32));
}

void LayerCopies::pack(const std::string& layout, std::int64_t bytes, const std::function<void(std::byte*)>& write) {
  if (layout == layout_) return;
  stride_ = round_up(bytes, kCacheLine);
  if (stride_ * copies_ > buffer_.size()) throw std::logic_error("packed weights are larger than planned: " + layout);
  write(for_pass(0));
  for (std::int64_t copy = 1; copy < copies_; ++copy) parallel_copy(for_pass(copy), for_pass(0), stride_);
  layout_ = layout;
}

void copy_bias(const Layer& layer, std::int64_t count, std::byte* to) {
  const std::span values(reinterpret_cast<float*>(to), count);
  std::ranges::fill(values, 0.0F);
  layer.bias->read(0, values.first(layer.bias->size()));
}

}  // namespace ffnbench::cpu
