#pragma once

#include <cstdint>

#include "ffn/case.h"
#include "vulkan/capabilities.h"

// How a case is padded, and cut into pieces that each fit one allocation.
namespace ffnbench::vulkan {

inline constexpr std::int64_t kWidthMultiple = 128;  // so that no shader has a ragged edge but the tokens
inline constexpr std::int64_t kLargestTileRows = 256;
inline constexpr std::int64_t kLargestTileTokens = 64;  // of the shader that takes whole tiles only

struct ProjectionShape {
  NumberFormat format = NumberFormat::f32;
  WeightFormat weights = WeightFormat::f32;
  std::int64_t tokens = 0;          // in one slice of the batch
  std::int64_t token_multiple = 1;  // to which a slice's buffers are padded
  std::int64_t inputs = 0;          // padded
  std::int64_t outputs = 0;         // padded
  Activation activation = Activation::identity;
  bool gated = false;
  bool bias = false;

  std::int64_t parts() const { return gated ? 2 : 1; }
  std::int64_t bytes(std::int64_t values) const { return values * bytes_of(format); }
  std::int64_t weight_bytes(std::int64_t values) const { return values * bits_of(weights) / 8; }  // without scales
  std::int64_t bytes_per_output() const {
    return parts() * (row_bytes(weights, inputs) + (bias ? bytes_of(NumberFormat::f32) : 0));
  }
};

// How many of the outputs have their weights in one buffer. Throws Unsupported if not even one tile's fit.
std::int64_t outputs_per_panel(const ProjectionShape& shape, const Capabilities& capabilities);

// With `unfused`, `up` is a bare product, and a gated block runs two of them.
struct BlockShape {
  ProjectionShape up;
  ProjectionShape down;
};

// Throws Unsupported.
BlockShape block_shape(const Case& spec, const Capabilities& capabilities);

}  // namespace ffnbench::vulkan
