#include "vulkan/kernels/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "plan/unsupported.h"
#include "support/integers.h"
#include "support/text.h"

namespace ffnbench::vulkan {
namespace {

std::int64_t outputs_per_panel(const ProjectionShape& shape, std::int64_t max_buffer_bytes) {
  // A panel of quantised weights has to fit when it is unpacked, too.
  const std::int64_t fit =
      max_buffer_bytes / std::max(shape.panel(1).packed_bytes(kBiasFormat), shape.bytes(shape.parts() * shape.inputs));
  if (fit >= shape.outputs) return shape.outputs;
  if (fit >= kLargestTileRows) return fit / kLargestTileRows * kLargestTileRows;
  throw Unsupported(fmt::format("one tile of rows this long passes the {} that one allocation can hold",
                                format_bytes(static_cast<double>(max_buffer_bytes))));
}

}  // namespace

Constraints constraints_for(const Case& spec, const Capabilities& capabilities) {
  constexpr std::int64_t kFewestTiledTokens = 17;
  const bool fused = spec.kernel != Kernel::unfused;
  const std::int64_t most_bytes = capabilities.max_buffer_bytes;
  const std::int64_t token_bytes =
      round_up(std::max(spec.d, spec.hidden), kWidthMultiple) * bytes_of(traits_of(spec.precision).storage);
  const bool is_tiled = capabilities.matrices(spec.precision) && spec.batch >= kFewestTiledTokens;
  return {.fusion = fused ? Fusion::whole : Fusion::none,
          .width_multiple = kWidthMultiple,
          .token_multiple = is_tiled ? kLargestTileTokens : 1,
          // Where not even one tile of tokens fits, no panel of weights does, which is refused.
          .slice_tokens = std::max<std::int64_t>(most_bytes / token_bytes / kLargestTileTokens, 1) * kLargestTileTokens,
          .panel_rows = [most_bytes, bias = spec.bias](
                            const Tensor& weights) { return outputs_per_panel(shape_of(weights, bias), most_bytes); },
          .joins_gate_and_up = fused,
          .quantises_tokens = has_row_scales(spec.precision)};
}

}  // namespace ffnbench::vulkan
