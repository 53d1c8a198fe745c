#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/device_weights.h"
#include "cuda/projection.h"

namespace ffnbench::cuda {

// One of a block's two projections, over the whole batch, with any conversion that its kernel needs first.
class Stage {
 public:
  Stage(const Context& context, const Case& spec, const ProjectionShape& shape, Position position,
        DeviceWeights weights);

  // An upper bound on `activations` and `workspaces` together, for any candidate.
  static std::int64_t most_bytes(const ProjectionShape& shape, std::int64_t batch);

  void choose(std::size_t option);
  void enqueue(std::int64_t pass, const DeviceBuffer& in, const DeviceBuffer& out) const;

  std::string description() const;
  Precision arithmetic() const { return slices_.front()->arithmetic(); }

  // All that it writes besides `out`.
  std::vector<const DeviceBuffer*> activations() const;
  std::vector<const DeviceBuffer*> workspaces() const;

 private:
  const Candidate& candidate() const { return candidates_.at(chosen_.value_or(0)); }

  const Context* context_;
  std::int64_t batch_;
  ProjectionShape shape_;
  Position position_;
  std::vector<Candidate> candidates_;
  DeviceWeights weights_;
  std::optional<std::size_t> chosen_;
  DeviceBuffer converted_;  // the weights in f16, or one slice's [codes | token scales], or empty
  std::vector<std::unique_ptr<Projection>> slices_;
};

}  // namespace ffnbench::cuda
