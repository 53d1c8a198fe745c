#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/projection.h"
#include "ffn/operands.h"

// How weights lie in device memory. Every layout takes the same space: weight_rows() × inputs.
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

struct RowSource {
  bool gate;
  std::int64_t output;

  auto operator<=>(const RowSource&) const = default;
};

RowSource source_of_row(WeightLayout layout, const ProjectionShape& shape, std::int64_t row);

// Where, in elements from the start of its panel, the weight of one of the panel's rows and one input goes.
std::int64_t place_in_panel(WeightLayout layout, const ProjectionShape& shape, std::int64_t row, std::int64_t input);

// Writes whole panels to host memory. `gate` is empty unless the shape is gated.
void pack_panels(WeightLayout layout, const ProjectionShape& shape, const Layer& gate, const Layer& up,
                 std::int64_t first_panel, std::int64_t panels, std::byte* packed);

}  // namespace ffnbench::cuda
