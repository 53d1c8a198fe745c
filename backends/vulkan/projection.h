#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "vulkan/small_programs.h"
#include "vulkan/weight_panel.h"

namespace ffnbench::vulkan {

// out = act(W in + b), or with a gate, out = act(W_gate in + b_gate) ⊙ (W_up in + b_up).
class Projection {
 public:
  // `layers` is the gate, if there is one, and then up.
  Projection(Gpu& gpu, const ProjectionShape& shape, const std::vector<Layer>& layers, std::int64_t copies);

  void choose(const Program& program);
  void record(std::int64_t pass, std::int64_t tokens, const Tokens& in, const Buffer& out) const;

  const Program& program() const { return program_; }
  std::array<const Buffer*, 2> workspaces() const { return {&partial_sums_, &unpacked_}; }

 private:
  Gpu* gpu_;
  ProjectionShape shape_;
  std::vector<WeightPanel> panels_;
  Program program_{};
  Buffer partial_sums_;
  Buffer unpacked_;  // one panel at a time
};

}  // namespace ffnbench::vulkan
