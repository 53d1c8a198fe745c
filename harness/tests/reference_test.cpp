#include "verify/reference.h"

#include <algorithm>
#include <cmath>

#include "operands/normal.h"
#include "support/enum_name.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

Layer layer_of(std::int64_t rows, std::int64_t columns, const std::vector<float>& values) {
  return {
      std::make_shared<const Weights>(Format::f32, rows, columns, [values](std::int64_t first, std::span<float> out) {
        std::copy_n(values.begin() + first, out.size(), out.begin());
      })};
}

Rows all_of(const auto& matrix) {
  std::vector<float> values(matrix.size());
  matrix.read(0, values);
  return {values.begin(), values.end()};
}

TEST(Reference, GivesTheKnownSwigluValue) {
  const Operands operands{
      .gate = layer_of(2, 1, {0, 1}), .up = layer_of(2, 1, {3, 2}), .down = layer_of(1, 2, {1, -1})};
  EXPECT_DOUBLE_EQ(reference_forward(block_named("swiglu"), operands, {1}).y.at(0), -1.4621171572600098);
}

TEST(Reference, GivesKnownValuesOfEveryActivation) {
  struct Known {
    Activation activation;
    double at_minus_one;
    double at_two;
  };
  for (const Known& known : {Known{Activation::relu, 0, 2},
                             {Activation::relu2, 0, 4},
                             {Activation::gelu, -0.15865525393145707, 1.9544997361036416},
                             {Activation::gelu_tanh, -0.15880800939172324, 1.954597694087775},
                             {Activation::quick_gelu, -0.1542042340671787, 1.9356586231442083},
                             {Activation::silu, -0.2689414213699951, 1.7615941559557646},
                             {Activation::sigmoid, 0.2689414213699951, 0.8807970779778823},
                             {Activation::identity, -1, 2}}) {
    EXPECT_NEAR(activate(known.activation, -1), known.at_minus_one, 1e-15);
    EXPECT_NEAR(activate(known.activation, 2), known.at_two, 1e-15);
  }
}

RC_GTEST_PROP(Reference, LinearWithoutBiasIsTheProductOfItsMatrices, ()) {
  const Case spec{*rc::gen::inRange(1, 40), *rc::gen::inRange(1, 1500), 1, block_named("linear"), false};
  const Operands operands = make_operands(spec, *rc::gen::arbitrary<std::uint64_t>());
  const Rows x = all_of(*operands.inputs[0]);
  const Rows up = all_of(*operands.up.weights);
  const Rows down = all_of(*operands.down.weights);
  const Rows y = reference_forward(spec.block, operands, x).y;
  for (std::int64_t row = 0; row < spec.d; ++row) {
    double expected = 0;
    for (std::int64_t column = 0; column < spec.d; ++column) {
      double product = 0;
      for (std::int64_t i = 0; i < spec.hidden; ++i) product += down[row * spec.hidden + i] * up[i * spec.d + column];
      expected += product * x[column];
    }
    RC_ASSERT(std::abs(y[row] - expected) < 1e-12);
  }
}

RC_GTEST_PROP(Reference, ChangingOneTokenChangesNoOther, ()) {
  const Case spec{*rc::gen::inRange(1, 30), *rc::gen::inRange(40, 90), *rc::gen::inRange(2, 9),
                  *rc::gen::elementOf(kBlockTypes), *rc::gen::arbitrary<bool>()};
  const Operands operands = make_operands(spec, 1);
  const std::int64_t changed = *rc::gen::inRange<std::int64_t>(0, spec.batch);
  Rows x = all_of(*operands.inputs[0]);
  const Rows before = reference_forward(spec.block, operands, x).y;
  x[changed * spec.d] += 1;
  const Rows after = reference_forward(spec.block, operands, x).y;
  for (std::int64_t i = 0; i < std::ssize(before); ++i) RC_ASSERT((before[i] != after[i]) == (i / spec.d == changed));
}

TEST(Operands, AreNormalWithTheStatedVariances) {
  const Operands operands = make_operands({400, 2500, 2500, block_named("swiglu"), true}, 1);
  const auto moment = [](const Rows& values, int power) {
    double sum = 0;
    for (const double value : values) sum += std::pow(value, power);
    return sum / static_cast<double>(values.size());
  };
  const Rows x = all_of(*operands.inputs[0]);
  EXPECT_NEAR(moment(x, 1), 0, 0.004);
  EXPECT_NEAR(moment(x, 2), 1, 0.006);
  EXPECT_NEAR(moment(x, 4), 3, 0.04);
  EXPECT_NEAR(moment(all_of(*operands.up.weights), 2) * 400, 1, 0.006);
  EXPECT_NEAR(moment(all_of(*operands.down.weights), 2) * 2500, 1, 0.006);
  EXPECT_NEAR(moment(all_of(*operands.up.bias), 2), 1, 0.1);
  EXPECT_NE(x, all_of(*operands.inputs[1]));
  EXPECT_NE(all_of(*operands.gate.weights), all_of(*operands.up.weights));
}

TEST(Operands, DependOnTheSeedAlone) {
  const Case spec{9, 7, 3};
  EXPECT_EQ(all_of(*make_operands(spec, 5).up.weights), all_of(*make_operands(spec, 5).up.weights));
  EXPECT_NE(all_of(*make_operands(spec, 5).up.weights), all_of(*make_operands(spec, 6).up.weights));
}

RC_GTEST_PROP(Weights, GiveTheSameValuesHoweverTheyAreCutUp, ()) {
  const Weights weights(*rc::gen::elementOf(magic_enum::enum_values<Format>()), 7, 601, normal_values(1, 3));
  const Rows whole = all_of(weights);
  const std::int64_t first = *rc::gen::resize(100, rc::gen::inRange<std::int64_t>(0, weights.size()));
  std::vector<float> part(*rc::gen::inRange<std::int64_t>(1, weights.size() - first + 1));
  weights.read(first, part);
  RC_ASSERT(std::equal(part.begin(), part.end(), whole.begin() + first));
}

}  // namespace
}  // namespace ffnbench
