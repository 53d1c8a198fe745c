#include "backend/panel_packing.h"

#include <algorithm>

#include "backend/staging.h"

namespace ffnbench {

std::int64_t pack_panel(const ProjectionShape& shape, NumberFormat bias_format, std::int64_t tiles,
                        const PackTile& pack_tile, const Panel& panel, Memory& memory) {
  const HostBuffer rest(shape.packed_bytes(bias_format) - shape.matrix_bytes());
  const std::int64_t tile_bytes = shape.matrix_bytes() / tiles;
  in_staged_parts(tiles, tile_bytes, memory, [&](std::int64_t first, std::int64_t count) {
    memory.write(first * tile_bytes, count * tile_bytes, [&](std::byte* staged) {
#pragma omp parallel for schedule(static)
      for (std::int64_t i = 0; i < count; ++i) {
        std::byte* scales = rest.data() + (first + i) * (shape.scale_bytes() / tiles);
        pack_tile(first + i, staged + i * tile_bytes, reinterpret_cast<std::uint16_t*>(scales));
      }
    });
  });

  for (std::int64_t part = 0; part < shape.parts(); ++part) {
    const Layer& layer = panel.layers[part];
    const std::int64_t row = part * shape.outputs;
    const std::int64_t real = std::min(shape.outputs, layer.weights->rows() - panel.first_output);
    for (std::int64_t i = 0; shape.in_8_bits() && i < real; ++i)
      reinterpret_cast<float*>(rest.data())[row + i] = layer.weights->row_scale(panel.first_output + i);
    if (!shape.bias) continue;
    std::vector<float> biases(real);
    layer.bias->read(panel.first_output, biases);
    store_values(bias_format, biases, rest.data() + shape.scale_bytes() + row * bytes_of(bias_format));
  }
  in_staged_parts(rest.size(), 1, memory, [&](std::int64_t first, std::int64_t count) {
    memory.write(shape.matrix_bytes() + first, count,
                 [&](std::byte* staged) { std::copy_n(rest.data() + first, count, staged); });
  });
  return shape.packed_bytes(bias_format);
}

}  // namespace ffnbench
