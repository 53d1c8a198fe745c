#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vulkan/shader.h"

// The programs that run before, between and after a block's products. Nothing here touches a device.
namespace ffnbench::vulkan {

// Over [tokens, width]: out = act(in), or if it `multiplies`, the activated gate `in` times what `out` held. `in` may
// be `out`.
struct Elementwise {
  NumberFormat format;
  Activation activation = Activation::identity;
  bool multiplies = false;
  std::uint32_t splits = 1;  // if more, `in` is that many arrays of f32 partial sums

  Program program(std::uint32_t lanes) const;
};

Program quantising(std::int64_t width, const Capabilities& capabilities);
Program counting_lane_elements(WeightFormat format, const MatrixShape& shape, std::uint32_t lanes);

// The parts of a candidate, in the order in which they run.
std::optional<Program> reordering_for(const Program& candidate);  // its weights into driver order, once
std::optional<Program> unpacking_for(const Program& candidate);
Program product_of(Program candidate);
std::optional<Program> adding_splits_of(const Program& candidate);

std::vector<Program> programs_behind(const Program& candidate);  // all of those

}  // namespace ffnbench::vulkan
