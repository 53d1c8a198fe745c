#include "cuda/shapes.h"

#include <algorithm>

#include "backend/backend.h"
#include "support/integers.h"

namespace ffnbench::cuda {

BlockShape block_shape(const Case& spec) {
  // Past this, the cuBLASLt of CUDA 13.0's updates may refuse an int8 product (cuBLAS release notes, 5541380).
  constexpr std::int64_t kMaxTokens = 65'536;
  constexpr std::int64_t kSliceMultiple = 4;  // of rows, which keeps every slice aligned to 256 bytes
  const std::int64_t d = round_up(spec.d, width_multiple(spec.precision));
  const std::int64_t hidden = round_up(spec.hidden, width_multiple(spec.precision));
  const std::int64_t fit = kMostElements / std::max(d, 2 * hidden) / kSliceMultiple * kSliceMultiple;
  if (fit == 0) throw Unsupported("the CUDA backend takes d up to 2^29 and hidden up to 2^28, less 64");
  const std::int64_t tokens = std::min({spec.batch, fit, kMaxTokens});
  return {{spec.precision, tokens, d, hidden, spec.block.activation, spec.block.gated, spec.bias, spec.d},
          {spec.precision, tokens, hidden, d, Activation::identity, false, spec.bias, spec.hidden}};
}

}  // namespace ffnbench::cuda
