#pragma once

#include <memory>

#include "cuda/candidates.h"
#include "cuda/context.h"
#include "cuda/kernels/kernels.h"

namespace ffnbench::cuda {

// One candidate, set up for one shape.
class Projection {
 public:
  virtual ~Projection() = default;
  virtual void enqueue(const ProjectionData& data, cudaStream_t stream) const = 0;
  virtual Precision arithmetic() const = 0;

  // What it writes besides `out`.
  DeviceBuffer pre_activations;
  DeviceBuffer sums;  // of a library product in int8 or fp8
  DeviceBuffer workspace;
};

// `example_bias` is a bias that the projection could be given. May throw Unsupported.
std::unique_ptr<Projection> make_projection(const Context& context, const ProjectionShape& shape,
                                            const Candidate& candidate, Position position,
                                            const std::byte* example_bias);

}  // namespace ffnbench::cuda
