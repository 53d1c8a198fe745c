#include "cpu/packed_layer.h"

#include "cpu/onednn.h"
#include "cpu/thread_pool.h"
#include "support/integers.h"

namespace ffnbench::cpu {

void PackedLayer::pack(const dnnl::memory::desc& layout) {
  constexpr std::int64_t kCacheLine = 64;
  if (layout == layout_) return;
  const Matrix& matrix = *layer_.weights;
  const std::int64_t outputs = layout.get_dims()[1];
  bias_offset_ = round_up(static_cast<std::int64_t>(layout.get_size()), kCacheLine);
  stride_ = bias_offset_ + (layer_.bias ? round_up(outputs * bytes_of(NumberFormat::f32), kCacheLine) : 0);
  if (buffer_.size() < stride_ * copies_) {
    buffer_ = {};  // first, so that the two never exist together
    buffer_ = HostBuffer(stride_ * copies_);
  }

  const HostBuffer with_zero_rows(outputs == matrix.rows() ? 0 : matrix.bytes() / matrix.rows() * outputs);
  auto* source = const_cast<std::byte*>(matrix.data());
  if (with_zero_rows.size() > 0) {
    parallel_copy(with_zero_rows.data(), source, matrix.bytes());
    source = with_zero_rows.data();
  }
  const dnnl::memory from({layout.get_dims(), layout.get_data_type(), dnnl::memory::format_tag::ba}, engine(), source);
  const dnnl::memory to(layout, engine(), weights(0));
  Step{dnnl::reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}}.run();

  if (layer_.bias) {
    parallel_fill(bias(0), std::byte{0}, stride_ - bias_offset_);
    layer_.bias->read(0, {reinterpret_cast<float*>(bias(0)), static_cast<std::size_t>(matrix.rows())});
  }
  for (std::int64_t copy = 1; copy < copies_; ++copy) parallel_copy(weights(copy), weights(0), stride_);
  layout_ = layout;
}

}  // namespace ffnbench::cpu
