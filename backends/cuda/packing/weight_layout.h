#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/kernels/shapes.h"

namespace ffnbench {
// Declared only, since device code includes this file.
struct Layer;
struct Packer;
}  // namespace ffnbench

// How a projection lies in device memory: [weights | scales | gate bias | up bias]. Every layout of the weights takes
// the same space, matrix_bytes().
//
// A block format is always cut into fragments, and the layout only orders its rows. Its codes are in pairs (see
// block_codec.h), and its f16 scales are [tile][step][r][block of the step][row r, row r + 8]. The scales of int8 and
// fp8 are f32, in the order of the biases.
namespace ffnbench::cuda {

enum class WeightLayout {
  // Row-major, all gate rows and then all up rows: for cuBLASLt.
  rows,
  // For the streaming kernel: [tile of 16 rows][step along the inputs][lane][16 bytes], in the order of a tensor
  // core's operand. A gated tile is 8 gate rows over 8 up rows, so one lane sums a gate value and its up value.
  fragments,
  // For the tiled kernel: row-major, with the rows permuted so that the sums in one lane make 8 adjacent outputs.
  permuted_rows,
};

// Packing works in panels of this many rows, which every layout keeps together.
inline constexpr std::int64_t kPanelRows = 16;
inline constexpr int kStepBytes = 32;  // of each row in fragments: 8 for each lane of a quad

struct RowSource {
  bool gate;
  std::int64_t output;

  auto operator<=>(const RowSource&) const = default;
};

RowSource source_of_row(WeightLayout layout, const ProjectionShape& shape, std::int64_t row);

// Writes kPanelRows rows to host memory, and in a block format their scales. `gate` counts only if the shape is gated.
void pack_rows(WeightLayout layout, const ProjectionShape& shape, const Layer& gate, const Layer& up, std::int64_t tile,
               std::byte* packed, std::uint16_t* block_scales);

Packer packer_for(const ProjectionShape& shape, WeightLayout layout);

}  // namespace ffnbench::cuda
