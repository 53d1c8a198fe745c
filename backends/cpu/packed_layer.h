#pragma once

#include <cstdint>
#include <oneapi/dnnl/dnnl.hpp>

#include "ffn/operands.h"
#include "support/host_buffer.h"

namespace ffnbench::cpu {

// The copies of one layer, each as [weights in oneDNN's layout | bias in f32].
class PackedLayer {
 public:
  PackedLayer(Layer layer, std::int64_t copies) : layer_(std::move(layer)), copies_(copies) {}

  // `layout` is [inputs, outputs], and may have more outputs than the layer; they are zero. Does nothing if the
  // copies are in that layout already.
  void pack(const dnnl::memory::desc& layout);

  const Layer& layer() const { return layer_; }
  std::byte* weights(std::int64_t pass) const { return buffer_.data() + pass % copies_ * stride_; }
  std::byte* bias(std::int64_t pass) const { return weights(pass) + bias_offset_; }
  std::int64_t bytes_per_copy() const { return stride_; }

 private:
  Layer layer_;
  std::int64_t copies_;
  dnnl::memory::desc layout_;
  HostBuffer buffer_;
  std::int64_t bias_offset_ = 0;
  std::int64_t stride_ = 0;
};

}  // namespace ffnbench::cpu
