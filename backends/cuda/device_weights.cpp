#include "cuda/device_weights.h"

#include <algorithm>

#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

std::int64_t matrix_bytes(const ProjectionShape& shape) { return shape.bytes(shape.weight_rows() * shape.inputs); }

}  // namespace

DeviceWeights::DeviceWeights(const ProjectionShape& shape, Layer gate, Layer up, std::int64_t copies)
    : shape_(shape),
      gate_(std::move(gate)),
      up_(std::move(up)),
      copies_(copies),
      buffer_(copies * bytes_per_copy(shape)) {}

std::int64_t DeviceWeights::bytes_per_copy(const ProjectionShape& shape) {
  constexpr std::int64_t kAlignment = 256;  // what cuBLASLt assumes of a matrix unless told otherwise
  return round_up(matrix_bytes(shape) + (shape.bias ? shape.bytes(shape.weight_rows()) : 0), kAlignment);
}

const std::byte* DeviceWeights::bias(std::int64_t pass) const {
  return shape_.bias ? weights(pass) + matrix_bytes(shape_) : nullptr;
}

void DeviceWeights::pack(WeightLayout layout, cudaStream_t stream) {
  constexpr std::int64_t kStagingBytes = 32 * kMiB;
  if (layout_ == layout) return;
  buffer_.fill(0, stream);

  const std::int64_t panel_bytes = shape_.bytes(kPanelRows * shape_.inputs);
  const std::int64_t panels = shape_.weight_rows() / kPanelRows;
  const std::int64_t at_once = std::clamp<std::int64_t>(kStagingBytes / panel_bytes, 1, panels);
  const HostBuffer staging(at_once * panel_bytes);
  for (std::int64_t first = 0; first < panels; first += at_once) {
    const std::int64_t count = std::min(at_once, panels - first);
    pack_panels(layout, shape_, gate_, up_, first, count, staging.data());
    copy_bytes(buffer_.data() + first * panel_bytes, staging.data(), count * panel_bytes, stream);
  }

  std::byte* next_bias = buffer_.data() + matrix_bytes(shape_);
  for (const Layer* layer : {&gate_, &up_}) {
    if (!layer->bias) continue;
    copy_bytes(next_bias, layer->bias->data(), layer->bias->bytes(), stream);
    next_bias += shape_.bytes(shape_.outputs);
  }
  buffer_.replicate(bytes_per_copy(shape_), stream);
  layout_ = layout;
}

}  // namespace ffnbench::cuda
