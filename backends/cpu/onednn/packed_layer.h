#pragma once

#include <cstdint>
#include <oneapi/dnnl/dnnl.hpp>

#include "cpu/layer_copies.h"

namespace ffnbench::cpu {

// Added to each int8 activation, since the processor's dot products take one operand unsigned.
inline constexpr int kCodeOffset = 128;

// Where the arrays that follow the weights lie in a copy; 0 for those that the layer lacks.
struct PackedLayer {
  std::int64_t scales = 0;   // f32 [outputs] or [runs, outputs]: oneDNN takes f16 scales on few processors
  std::int64_t offsets = 0;  // f32 [outputs]: what cancels kCodeOffset, in int8
  std::int64_t bias = 0;     // f32 [outputs]
};

// `layout` is [inputs, outputs], and may have more of either than the layer; they are zero.
PackedLayer pack_layer(LayerCopies& copies, const dnnl::memory::desc& layout);

}  // namespace ffnbench::cpu
