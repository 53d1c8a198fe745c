#include "cuda/kernels/shapes.h"

#include <algorithm>

#include "plan/pass_plan.h"
#include "plan/unsupported.h"
#include "support/integers.h"

namespace ffnbench::cuda {

Constraints constraints_for(const Case& spec, Fusion fusion) {
  // Past this, the cuBLASLt of CUDA 13.0's updates may refuse an int8 product (cuBLAS release notes, 5541380).
  constexpr std::int64_t kMaxTokens = 65'536;
  constexpr std::int64_t kLeastTokens = 4;
  // Padding to this aligns every row, and leaves no kernel a ragged edge but the tokens.
  const std::int64_t multiple = is_quantised(spec.precision) ? 64 : 32;
  const std::int64_t fit = kMostElements / std::max(round_up(spec.d, multiple), 2 * round_up(spec.hidden, multiple));
  if (fit < kLeastTokens) throw Unsupported("the CUDA backend takes d up to 2^29 and hidden up to 2^28, less 64");
  return {.fusion = fusion,
          .width_multiple = multiple,
          .slice_tokens = std::min(fit / kLeastTokens * kLeastTokens, kMaxTokens),
          .joins_gate_and_up = true,
          .quantises_tokens = has_row_scales(spec.precision)};
}

BlockShape block_shape(const Case& spec) { return shapes_of(spec, constraints_for(spec, Fusion::whole)); }

}  // namespace ffnbench::cuda
