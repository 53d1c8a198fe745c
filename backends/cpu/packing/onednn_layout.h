#pragma once

#include <cstdint>
#include <oneapi/dnnl/dnnl.hpp>

#include "backend/engine.h"

namespace ffnbench::cpu {

// A projection packed for oneDNN: the weights in the library's layout, and then these arrays. Each field is an offset,
// and 0 for an array that the projection lacks.
struct PackedLayer {
  std::int64_t scales = 0;   // f32 [outputs] or [blocks, outputs]: oneDNN takes f16 scales on few processors
  std::int64_t offsets = 0;  // f32 [outputs]: what cancels kCodeOffset, in int8
  std::int64_t bias = 0;     // f32 [outputs]
  Packer packer{};
};

// `layout` is [inputs, outputs], and may have more of either than the projection; they are zero.
PackedLayer plan_packing(const dnnl::memory::desc& layout, Format format, bool has_bias);

}  // namespace ffnbench::cpu
