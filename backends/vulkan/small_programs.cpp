#include "vulkan/small_programs.h"

#include <algorithm>

#include "support/integers.h"

namespace ffnbench::vulkan {
namespace {

constexpr std::uint32_t kElementwiseThreads = 128;

}  // namespace

Program Elementwise::program(const Capabilities& capabilities) const {
  return {Shader::elementwise,
          {.threads = kElementwiseThreads,
           .lanes = capabilities.lanes,
           .format = format,
           .activation = activation,
           .parts = multiplies ? 2U : 1U,
           .splits = splits}};
}

void Elementwise::record(Gpu& gpu, std::int64_t tokens, std::int64_t width, const Buffer& in, const Buffer& out) const {
  constexpr std::int64_t kBytesPerThread = 16;
  const Arguments arguments{.x = in.address(),
                            .y = out.address(),
                            .tokens = static_cast<std::uint32_t>(tokens),
                            .stride = static_cast<std::uint32_t>(width)};
  gpu.dispatch(program(gpu.capabilities()), arguments,
               ceil_div(tokens * width * bytes_of(format), kBytesPerThread * kElementwiseThreads));
}

void record_quantising(Gpu& gpu, std::int64_t tokens, std::int64_t width, std::int64_t real_width, const Buffer& in,
                       const Tokens& out) {
  const Constants constants{.threads = std::min(256U, gpu.capabilities().max_threads),
                            .lanes = gpu.capabilities().lanes,
                            .format = NumberFormat::f16,
                            .inputs = static_cast<std::uint32_t>(width)};
  const Arguments arguments{.x = in.address(),
                            .token_scales = out.scales,
                            .y = out.values,
                            .outputs = static_cast<std::uint32_t>(real_width)};
  gpu.dispatch({Shader::quantise, constants}, arguments, tokens);
}

}  // namespace ffnbench::vulkan
