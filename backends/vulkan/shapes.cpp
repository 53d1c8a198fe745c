#include "vulkan/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/backend.h"
#include "support/integers.h"
#include "support/text.h"

namespace ffnbench::vulkan {

std::int64_t outputs_per_panel(const ProjectionShape& shape, const Capabilities& capabilities) {
  // A panel of quantised weights has to fit when it is unpacked, too.
  const std::int64_t fit =
      capabilities.max_buffer_bytes / std::max(shape.bytes_per_output(), shape.bytes(shape.parts() * shape.inputs));
  if (fit >= shape.outputs) return shape.outputs;
  if (fit >= kLargestTileRows) return fit / kLargestTileRows * kLargestTileRows;
  throw Unsupported(fmt::format("one tile of rows this long passes the {} that one allocation can hold",
                                format_bytes(static_cast<double>(capabilities.max_buffer_bytes))));
}

BlockShape block_shape(const Case& spec, const Capabilities& capabilities) {
  constexpr std::int64_t kFewestTiledTokens = 17;
  const bool fused = spec.kernel != Kernel::unfused;
  ProjectionShape up{.format = traits_of(spec.precision).storage,
                     .weights = traits_of(spec.precision).weights,
                     .inputs = round_up(spec.d, kWidthMultiple),
                     .outputs = round_up(spec.hidden, kWidthMultiple),
                     .activation = fused ? spec.block.activation : Activation::identity,
                     .gated = fused && spec.block.gated,
                     .bias = spec.bias};
  ProjectionShape down{
      .format = up.format, .weights = up.weights, .inputs = up.outputs, .outputs = up.inputs, .bias = spec.bias};
  outputs_per_panel(up, capabilities);
  outputs_per_panel(down, capabilities);

  // At least 128, since that many weight rows of either width have just been found to fit.
  const std::int64_t fit = capabilities.max_buffer_bytes / up.bytes(std::max(up.inputs, up.outputs));
  up.tokens = down.tokens = std::min(spec.batch, fit / kLargestTileTokens * kLargestTileTokens);
  if (capabilities.matrices(up.weights) && spec.batch >= kFewestTiledTokens) {
    up.token_multiple = down.token_multiple = kLargestTileTokens;
  }
  return {up, down};
}

}  // namespace ffnbench::vulkan
