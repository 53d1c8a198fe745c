#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ffn/operands.h"
#include "vulkan/gpu.h"
#include "vulkan/shapes.h"

namespace ffnbench::vulkan {

// Weights are tiles of `rows` × `depth`, ordered [row tile][tile along the inputs][gate, up]. For the vector shaders a
// tile is one whole row.
struct WeightLayout {
  std::int64_t rows;
  std::int64_t depth;
  bool driver_order;

  bool operator==(const WeightLayout&) const = default;
};

// The copies of some consecutive outputs' weights, each as [weights | scales | gate bias | up bias], with biases in
// f32. Most projections are a single panel.
class WeightPanel {
 public:
  // `layers` is the gate, if there is one, and then up.
  WeightPanel(Gpu& gpu, const ProjectionShape& shape, std::vector<Layer> layers, std::int64_t first_output,
              std::int64_t outputs, std::int64_t copies);

  // Does nothing if the copies are laid out for that program already.
  void pack_for(const Program& program);

  std::int64_t first_output() const { return first_output_; }
  std::int64_t outputs() const { return outputs_; }
  std::uint64_t weights(std::int64_t pass) const;
  std::uint64_t scales(std::int64_t pass) const { return weights(pass) + matrix_bytes(); }
  std::uint64_t bias(std::int64_t pass) const { return shape_.bias ? scales(pass) + scale_bytes() : 0; }

 private:
  std::int64_t matrix_bytes() const { return shape_.weight_bytes(outputs_ * shape_.parts() * shape_.inputs); }
  std::int64_t scale_bytes() const {
    return outputs_ * shape_.parts() * row_bytes(shape_.weights, shape_.inputs) - matrix_bytes();
  }
  std::int64_t copy_bytes() const { return outputs_ * shape_.bytes_per_output(); }
  void upload(const WeightLayout& layout);
  void upload_matrix(const WeightLayout& layout, std::byte* run_scales);

  Gpu* gpu_;
  ProjectionShape shape_;
  std::vector<Layer> layers_;
  std::int64_t first_output_;
  std::int64_t outputs_;
  std::int64_t copies_;
  std::int64_t copies_per_buffer_;
  std::vector<Buffer> buffers_;
  std::optional<WeightLayout> layout_;
};

}  // namespace ffnbench::vulkan
