#pragma once

#include <cstdint>

#include "vulkan/gpu.h"

// What runs between a block's products.
namespace ffnbench::vulkan {

// Over [tokens, width]: out = act(in), or if it `multiplies`, the activated gate `in` times what `out` held. `in` may
// be `out`.
struct Elementwise {
  NumberFormat format;
  Activation activation = Activation::identity;
  bool multiplies = false;
  std::uint32_t splits = 1;  // if more, `in` is that many arrays of f32 partial sums

  Program program(const Capabilities& capabilities) const;
  void record(Gpu& gpu, std::int64_t tokens, std::int64_t width, const Buffer& in, const Buffer& out) const;
};

// The device addresses of a product's input.
struct Tokens {
  std::uint64_t values = 0;
  std::uint64_t scales = 0;  // in int8
};

// Rounds tokens in f16, of `real_width` values padded to `width`, to int8.
void record_quantising(Gpu& gpu, std::int64_t tokens, std::int64_t width, std::int64_t real_width, const Buffer& in,
                       const Tokens& out);

}  // namespace ffnbench::vulkan
