#include <set>

#include "plan/pass_plan.h"
#include "plan/unsupported.h"
#include "spec/cost.h"
#include "support/enum_name.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

struct Accesses {
  std::vector<Region> read;
  std::vector<Region> written;
};

Accesses accesses_of(const Op& any) {
  return std::visit(Overloaded{[](const Matmul& op) -> Accesses {
                                 return {{op.left, op.right, op.bias, op.token_scales, op.gate, op.activated_gate,
                                          op.accumulates ? op.out : Region()},
                                         {op.out}};
                               },
                               [](const Elementwise& op) -> Accesses { return {{op.in, op.value}, {op.out}}; },
                               [](const ElementwiseGradient& op) -> Accesses {
                                 return {{op.in, op.value, op.delta}, {op.in, op.value}};
                               },
                               [](const Quantise& op) -> Accesses { return {{op.in}, {op.codes, op.scales}}; },
                               [](const Convert& op) -> Accesses { return {{op.in}, {op.out}}; }},
                    any);
}

std::int64_t below(std::int64_t end) { return *rc::gen::resize(100, rc::gen::inRange<std::int64_t>(1, end)); }

Case any_case() {
  const bool trains = *rc::gen::arbitrary<bool>();
  return {below(200),
          below(200),
          below(50),
          *rc::gen::elementOf(kBlockTypes),
          *rc::gen::arbitrary<bool>(),
          trains ? Precision::f16 : *rc::gen::elementOf(magic_enum::enum_values<Precision>()),
          trains ? Pass::train : Pass::forward};
}

Constraints any_constraints(const Case& spec) {
  const Fusion fusion = spec.pass == Pass::train ? *rc::gen::element(Fusion::none, Fusion::one_product)
                                                 : *rc::gen::elementOf(magic_enum::enum_values<Fusion>());
  return {.fusion = fusion,
          .joins_gate_and_up = *rc::gen::arbitrary<bool>(),
          .quantises_tokens = has_row_scales(spec.precision),
          .working_format = *rc::gen::arbitrary<bool>() ? std::optional(NumberFormat::f32) : std::nullopt};
}

RC_GTEST_PROP(Plans, TakeExactlyTheFlopsThatResultsReport, ()) {
  const Case spec = any_case();
  std::int64_t flops = 0;
  for (const Matmul& op : make_plan(spec, any_constraints(spec)).matmuls()) {
    const std::int64_t depth = op.left.transposed ? op.left.rows : op.left.columns;
    RC_ASSERT(depth == (op.right.transposed ? op.right.columns : op.right.rows));
    if (op.left.role != Role::constant) flops += (op.gate ? 4 : 2) * op.out.rows * op.out.columns * depth;
  }
  RC_ASSERT(flops == flop_count(spec));
}

RC_GTEST_PROP(Plans, StayInsideTheirTensorsAndReadNothingBeforeItIsWritten, ()) {
  const Case spec = any_case();
  Constraints constraints = any_constraints(spec);
  constraints.width_multiple = below(65);
  constraints.token_multiple = *rc::gen::element(1, 8);
  constraints.slice_tokens = 8 * below(8);
  const PassPlan plan = make_plan(spec, constraints);
  RC_ASSERT(make_plan(spec, constraints, 1).tensors == plan.tensors);
  std::set<std::size_t> written;
  const auto is_inside = [&](const Region& region) {
    const Tensor& tensor = plan.tensor_of(region);
    const std::int64_t rows = tensor.piece_rows * (plan.is_packed(region) ? std::ssize(tensor.parts) : 1);
    return region.first_row + region.rows <= rows && region.first_column + region.columns <= tensor.columns;
  };
  for (const Op& op : plan.ops) {
    const Accesses accesses = accesses_of(op);
    for (const Region& region : accesses.read) {
      if (!region) continue;
      RC_ASSERT(is_inside(region));
      RC_ASSERT(plan.tensor_of(region).contents != Contents::nothing || written.contains(region.tensor));
    }
    for (const Region& region : accesses.written) {
      if (!region) continue;
      RC_ASSERT(is_inside(region) && plan.tensor_of(region).contents == Contents::nothing);
      written.insert(region.tensor);
    }
  }
  for (std::size_t i = 0; i < plan.tensors.size(); ++i)
    RC_ASSERT(written.contains(i) == (plan.tensors[i].contents == Contents::nothing));
}

TEST(Plans, HaveAsManyOperationsAsTheirFusionLeaves) {
  const auto count = [](Fusion fusion) { return make_plan({}, {.fusion = fusion}).ops.size(); };
  EXPECT_EQ(count(Fusion::whole), 2U);
  EXPECT_EQ(count(Fusion::epilogues), 3U);
  EXPECT_EQ(count(Fusion::one_product), 3U);
  EXPECT_EQ(count(Fusion::none), 5U);
}

TEST(Plans, RefuseToTrainInAQuantisedFormat) {
  EXPECT_THROW(make_plan({.precision = Precision::int8, .pass = Pass::train}, {}), Unsupported);
}

}  // namespace
}  // namespace ffnbench
