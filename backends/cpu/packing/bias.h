#pragma once

#include <algorithm>
#include <span>

#include "operands/operands.h"

namespace ffnbench::cpu {

// Writes `count` floats: the layer's bias, and then zeros.
inline void copy_bias(const Layer& layer, std::int64_t count, std::byte* to) {
  const std::span values(reinterpret_cast<float*>(to), count);
  std::ranges::fill(values, 0.0F);
  layer.bias->read(0, values.first(layer.bias->size()));
}

}  // namespace ffnbench::cpu
