#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "ffn/case.h"
#include "vulkan/shader.h"
#include "vulkan/shapes.h"

namespace ffnbench::vulkan {

// All that follows from a case and a device, without touching the device.
struct BlockPlan {
  BlockPlan(const Case& given, const Capabilities& capabilities);

  bool has_separate_gate() const { return spec.block.gated && !shape.up.gated; }

  bool in_int8() const { return shape.up.weights == WeightFormat::int8; }

  // For the codes and the scale of x, and then of the hidden layer.
  std::int64_t code_bytes_per_token() const { return in_int8() ? widest() + bytes_of(NumberFormat::f32) : 0; }
  std::int64_t widest() const { return std::max(shape.up.inputs, shape.up.outputs); }

  std::int64_t bytes_per_copy() const;
  double padded_flops() const;

  // Order 0 is the driver's, where the device and the candidate have one.
  Program in_order(Program candidate, std::size_t order) const;

  Case spec;
  BlockShape shape;
  std::vector<Program> up;  // candidates
  std::vector<Program> down;
  bool has_driver_order;
  std::optional<Program> activating;  // if unfused
  std::optional<Program> gating;      // with a separate gate
  std::vector<Program> helpers;       // those two and the quantising: what runs whichever candidates are chosen
};

}  // namespace ffnbench::vulkan
