#pragma once

#include <memory>

#include "cuda/candidates.h"
#include "cuda/context.h"
#include "cuda/projection.h"

namespace ffnbench::cuda {

// `example_bias` is a bias that the projection could be given. May throw Unsupported.
std::unique_ptr<Projection> make_projection(const Context& context, const ProjectionShape& shape,
                                            const Candidate& candidate, Position position,
                                            const std::byte* example_bias);

}  // namespace ffnbench::cuda
