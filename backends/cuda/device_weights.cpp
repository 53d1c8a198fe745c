#include "cuda/device_weights.h"

#include "backend/staging.h"
#include "support/integers.h"

namespace ffnbench::cuda {

DeviceWeights::DeviceWeights(const ProjectionShape& shape, Layer gate, Layer up, std::int64_t copies)
    : shape_(shape),
      gate_(std::move(gate)),
      up_(std::move(up)),
      copies_(copies),
      buffer_(copies * bytes_per_copy(shape)) {}

std::int64_t DeviceWeights::bytes_per_copy(const ProjectionShape& shape) {
  return round_up(shape.matrix_bytes() + shape.scale_bytes() + (shape.bias ? shape.bytes(shape.weight_rows()) : 0),
                  kAlignment);
}

const std::byte* DeviceWeights::bias(std::int64_t pass) const {
  return shape_.bias ? scales(pass) + shape_.scale_bytes() : nullptr;
}

void DeviceWeights::pack(WeightLayout layout, cudaStream_t stream) {
  if (layout_ == layout) return;
  buffer_.fill(0, stream);

  const std::int64_t panels = shape_.weight_rows() / kPanelRows;
  const std::int64_t panel_bytes = shape_.matrix_bytes() / panels;
  const HostBuffer staging(staged_at_once(panels, panel_bytes) * panel_bytes);
  const HostBuffer all_scales(shape_.scale_bytes());
  in_staged_parts(panels, panel_bytes, [&](std::int64_t first, std::int64_t count) {
    pack_panels(layout, shape_, gate_, up_, first, count, staging.data(),
                all_scales.data() + first * (all_scales.size() / panels));
    copy_bytes(buffer_.data() + first * panel_bytes, staging.data(), count * panel_bytes, stream);
  });
  for (std::int64_t row = 0; shape_.in_8_bits() && row < shape_.weight_rows(); ++row) {
    const RowSource source = source_of_row(WeightLayout::rows, shape_, row);
    reinterpret_cast<float*>(all_scales.data())[row] = (source.gate ? gate_ : up_).weights->row_scale(source.output);
  }
  if (all_scales.size() > 0) {
    copy_bytes(buffer_.data() + shape_.matrix_bytes(), all_scales.data(), all_scales.size(), stream);
  }

  std::byte* next_bias = buffer_.data() + shape_.matrix_bytes() + shape_.scale_bytes();
  for (const Layer* layer : {&gate_, &up_}) {
    if (!layer->bias) continue;
    copy_bytes(next_bias, layer->bias->data(), layer->bias->bytes(), stream);
    next_bias += shape_.bytes(shape_.outputs);
  }
  buffer_.replicate(bytes_per_copy(shape_), stream);
  layout_ = layout;
}

}  // namespace ffnbench::cuda
