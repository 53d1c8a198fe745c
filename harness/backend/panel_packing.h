#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "backend/engine.h"
#include "plan/projection_shape.h"

namespace ffnbench {

// Writes one tile of rows to host memory, with its scales if the format has quantisation blocks. Called from many
// threads at once.
using PackTile = std::function<void(std::int64_t tile, std::byte* weights, std::uint16_t* block_scales)>;

// Writes a panel of this shape as GPUs keep it, [weights | scales | gate bias | up bias], and returns its bytes. The
// weights are so many equal tiles of rows, whose layout is the backend's. Row scales are f32, in the biases' order.
std::int64_t pack_panel(const ProjectionShape& shape, NumberFormat bias_format, std::int64_t tiles,
                        const PackTile& pack_tile, const Panel& panel, Memory& memory);

}  // namespace ffnbench
