#pragma once

#include <cstdint>

#include "vulkan/gpu.h"

// Dispatching what runs between a block's products.
namespace ffnbench::vulkan {

void record_elementwise(Gpu& gpu, const Program& program, std::int64_t tokens, std::int64_t width, const Buffer& in,
                        const Buffer& out);

// The device addresses of a product's input.
struct Tokens {
  std::uint64_t values = 0;
  std::uint64_t scales = 0;  // in int8
};

// Rounds tokens in f16, of `real_width` values padded to `width`, to int8.
void record_quantising(Gpu& gpu, std::int64_t tokens, std::int64_t width, std::int64_t real_width, const Buffer& in,
                       const Tokens& out);

}  // namespace ffnbench::vulkan
