#include "cuda/weight_layout.h"

#include <algorithm>
#include <array>

namespace ffnbench::cuda {
namespace {

template <typename Element>
void pack_row(WeightLayout layout, const ProjectionShape& shape, const Weights& weights, std::int64_t output,
              std::int64_t row, Element* panel) {
  constexpr std::int64_t kRun = 512;
  for (std::int64_t first = 0; first < shape.inputs; first += kRun) {
    std::array<Element, kRun> run;
    weights.copy_padded(output, first, kRun, run.data());
    for (std::int64_t i = 0; i < std::min(kRun, shape.inputs - first); i += 2) {  // pairs stay together in any layout
      std::copy_n(&run[i], 2, panel + place_in_panel(layout, shape, row, first + i));
    }
  }
}

// A lane's 16 bytes hold adjacent inputs of rows r and r + 8: two of each in f32, four of each in 16 bits. A
// tensor core takes them in pairs, alternating between the rows.
template <std::int64_t kPerLane>
std::int64_t place_in_fragments(std::int64_t row, std::int64_t input) {
  constexpr std::int64_t kPerRow = kPerLane / 2;
  const std::int64_t step = input / (4 * kPerRow);
  const std::int64_t lane = row % 8 * 4 + input / kPerRow % 4;
  const std::int64_t within = input % kPerRow;
  return (step * 32 + lane) * kPerLane + within / 2 * 4 + row / 8 * 2 + within % 2;
}

}  // namespace

RowSource source_of_row(WeightLayout layout, const ProjectionShape& shape, std::int64_t row) {
  if (layout == WeightLayout::permuted_rows) {
    // Lane q of a quad holds the sums of rows 8j + 2q and 8j + 2q + 1, for every j.
    const std::int64_t span = shape.gated ? 64 : 32;  // rows behind 32 outputs
    const std::int64_t pair = row % span / 8;
    const std::int64_t first_output = row / span * 32 + row % 8 / 2 * 8;
    const bool even = row % 2 == 0;
    return shape.gated ? RowSource{even, first_output + pair} : RowSource{false, first_output + pair * 2 + row % 2};
  }
  if (!shape.gated) return {false, row};
  if (layout == WeightLayout::fragments) return {row % 16 < 8, row / 16 * 8 + row % 8};
  return {row < shape.outputs, row % shape.outputs};
}

std::int64_t place_in_panel(WeightLayout layout, const ProjectionShape& shape, std::int64_t row, std::int64_t input) {
  if (layout != WeightLayout::fragments) return row * shape.inputs + input;
  return shape.bytes(1) == 4 ? place_in_fragments<4>(row, input) : place_in_fragments<8>(row, input);
}

void pack_panels(WeightLayout layout, const ProjectionShape& shape, const Layer& gate, const Layer& up,
                 std::int64_t first_panel, std::int64_t panels, std::byte* packed) {
#pragma omp parallel for schedule(static)
  for (std::int64_t panel = 0; panel < panels; ++panel) {
    std::byte* start = packed + shape.bytes(panel * kPanelRows * shape.inputs);
    for (std::int64_t row = 0; row < kPanelRows; ++row) {
      const RowSource source = source_of_row(layout, shape, (first_panel + panel) * kPanelRows + row);
      const Weights& weights = *(source.gate ? gate : up).weights;
      if (shape.bytes(1) == 4) {
        pack_row(layout, shape, weights, source.output, row, reinterpret_cast<std::uint32_t*>(start));
      } else {
        pack_row(layout, shape, weights, source.output, row, reinterpret_cast<std::uint16_t*>(start));
      }
    }
  }
}

}  // namespace ffnbench::cuda
