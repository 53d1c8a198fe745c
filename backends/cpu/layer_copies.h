#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "ffn/operands.h"
#include "support/host_buffer.h"

namespace ffnbench::cpu {

// The copies of one layer's packed weights. All candidates of a block take turns in the same memory, since fresh
// pages cost more than packing does.
class LayerCopies {
 public:
  LayerCopies(Layer layer, std::int64_t copies);

  // An upper bound on one copy, in any layout.
  static std::int64_t most_bytes(WeightFormat format, std::int64_t outputs, std::int64_t inputs);

  // Has `write` fill all `bytes` of the first copy, and replicates it, unless the copies are in that layout already.
  void pack(const std::string& layout, std::int64_t bytes, const std::function<void(std::byte*)>& write);

  const Layer& layer() const { return layer_; }
  const Weights& weights() const { return *layer_.weights; }
  std::byte* for_pass(std::int64_t pass) const { return buffer_.data() + pass % copies_ * stride_; }
  std::int64_t bytes_per_copy() const { return stride_; }

 private:
  Layer layer_;
  std::int64_t copies_;
  HostBuffer buffer_;
  std::string layout_;
  std::int64_t stride_ = 0;
};

struct BlockWeights {
  LayerCopies gate;  // empty in a plain block
  LayerCopies up;
  LayerCopies down;
};

// Writes `count` floats: the layer's bias, and then zeros.
void copy_bias(const Layer& layer, std::int64_t count, std::byte* to);

}  // namespace ffnbench::cpu
