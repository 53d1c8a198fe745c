#include "plan/projection_shape.h"

#include "plan/pass_plan.h"

namespace ffnbench {

ProjectionShape shape_of(const Tensor& weights, bool bias) {
  return {.precision = weights.format,
          .inputs = weights.columns,
          .outputs = weights.rows,
          .gated = weights.parts.size() == 2,
          .bias = bias};
}

ProjectionShape shape_of(const PassPlan& plan, const Matmul& op, bool bias) {
  ProjectionShape shape = shape_of(plan.tensor_of(op.right), bias);
  shape.tokens = plan.tokens;
  shape.activation = op.activation;
  return shape;
}

BlockShape shapes_of(const Case& spec, const Constraints& constraints) {
  const PassPlan plan = make_plan(spec, constraints);
  return {shape_of(plan, plan.matmuls().front(), spec.bias), shape_of(plan, plan.matmuls().back(), spec.bias)};
}

}  // namespace ffnbench
