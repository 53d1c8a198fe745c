#pragma once

#include <cstdint>
#include <optional>

#include "cuda/runtime.h"
#include "cuda/weight_layout.h"

namespace ffnbench::cuda {

// The copies of one projection's weights on the device, each as [weights | scales | gate bias | up bias].
class DeviceWeights {
 public:
  DeviceWeights(const ProjectionShape& shape, Layer gate, Layer up, std::int64_t copies);

  static std::int64_t bytes_per_copy(const ProjectionShape& shape);

  // Does nothing if the copies are in that layout already.
  void pack(WeightLayout layout, cudaStream_t stream);

  const std::byte* weights(std::int64_t pass) const { return buffer_.data() + pass % copies_ * bytes_per_copy(shape_); }
  const std::byte* scales(std::int64_t pass) const { return weights(pass) + shape_.matrix_bytes(); }
  const std::byte* bias(std::int64_t pass) const;

 private:
  ProjectionShape shape_;
  Layer gate_;
  Layer up_;
  std::int64_t copies_;
  DeviceBuffer buffer_;
  std::optional<WeightLayout> layout_;
};

}  // namespace ffnbench::cuda
