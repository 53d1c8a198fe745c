#pragma once

#include <cstdint>
#include <span>

#include "vulkan/device/capabilities.h"

namespace ffnbench::vulkan {

struct Tiling {
  std::uint32_t workers;  // subgroups for matrix streaming, else threads
  std::uint32_t tokens;
  std::uint32_t rows;
  std::uint32_t step;
  std::int64_t least_batch;
  std::int64_t most_batch;
};

// For each shader, the likeliest winner first. Not all of them fit every device and case.
struct Tilings {
  std::span<const Tiling> matrix_streaming;
  std::span<const Tiling> matrix_tiled;
  std::span<const Tiling> vector_streaming;
  std::span<const Tiling> vector_tiled;
};

Tilings tilings_for(const Capabilities& device);

}  // namespace ffnbench::vulkan
