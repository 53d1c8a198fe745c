#include "vulkan/small_programs.h"

#include "support/integers.h"
#include "vulkan/helper_programs.h"

namespace ffnbench::vulkan {

void record_elementwise(Gpu& gpu, const Program& program, std::int64_t tokens, std::int64_t width, const Buffer& in,
                        const Buffer& out) {
  constexpr std::int64_t kBytesPerThread = 16;
  const Arguments arguments{.x = in.address(),
                            .y = out.address(),
                            .tokens = static_cast<std::uint32_t>(tokens),
                            .stride = static_cast<std::uint32_t>(width)};
  const Constants& constants = program.constants;
  gpu.dispatch(program, arguments,
               ceil_div(tokens * width * bytes_of(constants.format), kBytesPerThread * constants.threads));
}

void record_quantising(Gpu& gpu, std::int64_t tokens, std::int64_t width, std::int64_t real_width, const Buffer& in,
                       const Tokens& out) {
  const Arguments arguments{.x = in.address(),
                            .token_scales = out.scales,
                            .y = out.values,
                            .outputs = static_cast<std::uint32_t>(real_width)};
  gpu.dispatch(quantising(width, gpu.capabilities()), arguments, tokens);
}

}  // namespace ffnbench::vulkan
