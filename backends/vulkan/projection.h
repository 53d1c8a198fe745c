#pragma once

#include <cstdint>
#include <vector>

#include "vulkan/weight_panel.h"

namespace ffnbench::vulkan {

// out = act(W in + b), or with a gate, out = act(W_gate in + b_gate) ⊙ (W_up in + b_up).
class Projection {
 public:
  // `layers` is the gate, if there is one, and then up.
  Projection(Gpu& gpu, const ProjectionShape& shape, const std::vector<Layer>& layers, std::int64_t copies);

  void choose(const Program& program);
  void record(std::int64_t pass, std::int64_t tokens, const Buffer& in, const Buffer& out) const;

  const Program& program() const { return program_; }
  const Buffer& partial_sums() const { return partial_sums_; }

 private:
  Gpu* gpu_;
  ProjectionShape shape_;
  std::vector<WeightPanel> panels_;
  Program program_{};
  Buffer partial_sums_;
};

// out = act(in), times what `out` held if `multiplies`, over [tokens, width]. `in` may be `out`.
struct Elementwise {
  NumberFormat format;
  Activation activation = Activation::identity;
  bool multiplies = false;
  std::uint32_t splits = 1;  // if more, `in` is that many arrays of f32 partial sums

  Program program(const Capabilities& capabilities) const;
  void record(Gpu& gpu, std::int64_t tokens, std::int64_t width, const Buffer& in, const Buffer& out) const;
};

// What finishes a program that splits the inputs.
Elementwise adding_splits_of(const Program& program);

}  // namespace ffnbench::vulkan
