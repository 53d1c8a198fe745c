#pragma once

#include <cstdint>
#include <span>

#include "formats/formats.h"
#include "spec/block_type.h"
#include "vulkan/device/capabilities.h"

// What the host and the shaders agree on. shaders/common.glsl is the other side.
namespace ffnbench::vulkan {

enum class Shader {
  matrix_streaming,
  matrix_tiled,
  vector_streaming,
  vector_tiled,
  elementwise,
  quantise,
  matrix_unpack,
  matrix_reorder,
  read_probe,
  vector_probe,
  matrix_probe,
};

std::span<const std::uint32_t> spirv_of(Shader shader, Format format);

// Specialization constants, in the order of their ids.
struct Constants {
  std::uint32_t threads = 0;
  std::uint32_t lanes = 0;
  NumberFormat format = NumberFormat::f32;
  Activation activation = Activation::identity;
  std::uint32_t parts = 1;  // 2 with a gate
  std::uint32_t inputs = 128;
  std::uint32_t tile_tokens = 16;
  std::uint32_t tile_rows = 64;
  std::uint32_t step = 64;
  std::uint32_t splits = 1;
  MatrixShape matrix{16, 16, 16};
  std::uint32_t driver_order = 0;
  Format weights = Format::f32;

  auto operator<=>(const Constants&) const = default;
};

// All that makes one pipeline.
struct Program {
  Shader shader;
  Constants constants;

  auto operator<=>(const Program&) const = default;
};

// Push constants. The first six are device addresses.
struct Arguments {
  std::uint64_t weights = 0;
  std::uint64_t scales = 0;
  std::uint64_t bias = 0;
  std::uint64_t x = 0;
  std::uint64_t token_scales = 0;
  std::uint64_t y = 0;
  std::uint32_t tokens = 0;
  std::uint32_t outputs = 0;
  std::uint32_t stride = 0;
  std::uint32_t first_group = 0;
};

}  // namespace ffnbench::vulkan
