#pragma once

#include <cstdint>

#include "plan/pass_plan.h"
#include "plan/projection_shape.h"
#include "vulkan/device/capabilities.h"

// How a case is padded and cut up for the shaders.
namespace ffnbench::vulkan {

inline constexpr std::int64_t kWidthMultiple = 128;  // so that no shader has a ragged edge but the tokens
inline constexpr std::int64_t kLargestTileRows = 256;
inline constexpr std::int64_t kLargestTileTokens = 64;  // of the shader that takes whole tiles only

inline constexpr NumberFormat kBiasFormat = NumberFormat::f32;

// Cuts weights into panels, and the batch into slices, that each fit one allocation. A plan throws Unsupported if not
// even one tile's weights fit.
Constraints constraints_for(const Case& spec, const Capabilities& capabilities);

// With `unfused`, `up` is a bare product, and a gated block runs two of them.
inline BlockShape block_shape(const Case& spec, const Capabilities& capabilities) {
  return shapes_of(spec, constraints_for(spec, capabilities));
}

}  // namespace ffnbench::vulkan
