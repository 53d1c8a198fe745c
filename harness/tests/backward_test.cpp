#include <cmath>
#include <numeric>

#include "tests/helpers.h"
#include "verify/gradient_key.h"
#include "verify/reference_backward.h"

namespace ffnbench {
namespace {

using Values = std::vector<float>;

TEST(Backward, GivesTheKnownSwigluGradients) {
  const UnitOutputs out = differentiate(block_named("swiglu"), {.gate = 0, .up = 3, .delta = 1});
  EXPECT_EQ(out.gate_gradient, 1.5);
  EXPECT_EQ(out.up_gradient, 0);
}

TEST(Backward, NoGradientPassesAClampThatHolds) {
  const BlockType block = block_named("swiglu_clamped");
  const double activated = 7 / (1 + std::exp(-1.702 * 7));
  const UnitOutputs out = differentiate(block, {.gate = 9, .up = -8, .delta = 1});
  EXPECT_DOUBLE_EQ(out.hidden, activated * -6);
  EXPECT_EQ(out.gate_gradient, 0);
  EXPECT_EQ(out.up_gradient, 0);
  EXPECT_DOUBLE_EQ(differentiate(block, {.gate = 9, .up = 2, .delta = 2}).up_gradient, 2 * activated);
}

// A tiny block whose operands can be changed one element at a time, with the loss Σ y·dy.
class Probed {
 public:
  Probed(const Case& spec, const Operands& operands) : spec_(spec) {
    const auto keep = [&](Gradient which, const auto& source) {
      if (!source) return;
      values[which].resize(source->size());
      source->read(0, values[which]);
      shapes[which] = {source->rows(), source->columns()};
    };
    keep(Gradient::dx, operands.inputs[0]);
    keep(Gradient::dw_gate, operands.gate.weights);
    keep(Gradient::dw_up, operands.up.weights);
    keep(Gradient::dw_down, operands.down.weights);
    keep(Gradient::db_gate, operands.gate.bias);
    keep(Gradient::db_up, operands.up.bias);
    keep(Gradient::db_down, operands.down.bias);
    dy_.resize(spec.batch * spec.d);
    operands.output_gradients[0]->read(0, dy_);
  }

  // By central differences.
  Matrix gradient(Gradient which) {
    Values slopes;
    for (float& value : values.at(which)) {
      const float original = value;
      const double high = value = original + 1e-5F;
      const double above = loss();
      const double low = value = original - 1e-5F;
      slopes.push_back(static_cast<float>((above - loss()) / (high - low)));
      value = original;
    }
    Matrix matrix(NumberFormat::f32, shapes.at(which).first, shapes.at(which).second);
    matrix.write(0, slopes);
    return matrix;
  }

  std::map<Gradient, Values> values;
  std::map<Gradient, std::pair<std::int64_t, std::int64_t>> shapes;

 private:
  Layer layer(Gradient weights, Gradient bias) const {
    if (!values.contains(weights)) return {};
    const auto source = [this, weights](std::int64_t first, std::span<float> part) {
      std::copy_n(values.at(weights).data() + first, part.size(), part.begin());
    };
    const auto [rows, columns] = shapes.at(weights);
    auto offsets = spec_.bias ? std::make_shared<Matrix>(NumberFormat::f32, 1, rows) : nullptr;
    if (offsets) offsets->write(0, values.at(bias));
    return {std::make_shared<const Weights>(Format::f32, rows, columns, source), offsets};
  }

  double loss() const {
    const Operands operands{.gate = layer(Gradient::dw_gate, Gradient::db_gate),
                            .up = layer(Gradient::dw_up, Gradient::db_up),
                            .down = layer(Gradient::dw_down, Gradient::db_down)};
    const Values& x = values.at(Gradient::dx);
    const Rows y = reference_forward(spec_.block, operands, {x.begin(), x.end()}).y;
    return std::inner_product(y.begin(), y.end(), dy_.begin(), 0.0);
  }

  Case spec_;
  Values dy_;
};

TEST(Backward, TheKeyAgreesWithFiniteDifferencesInEveryBlock) {
  for (const BlockType& block : kBlockTypes) {
    for (const bool bias : {false, true}) {
      const Case spec{3, 6, 4, block, bias, Precision::f32, Pass::train};
      const Operands operands = make_operands(spec, 7);
      Probed probed(spec, operands);
      std::map<Gradient, Matrix> differences;
      Gradients gradients;
      for (const auto& [which, shape] : probed.shapes) {
        gradients[which] = differences.emplace(which, probed.gradient(which)).first->second.view();
      }
      const GradientKey key(spec, operands, std::vector<std::int64_t>{0, 1, 2, 3}, 7);
      const Verdict verdict = key.check(gradients, 0);
      EXPECT_EQ(verdict.fault, "") << case_id(spec);
      EXPECT_LT(verdict.error, 1e-6) << case_id(spec);
      EXPECT_NE(key.check(gradients, 1).fault, "") << case_id(spec);
      gradients[Gradient::dw_up] = {};
      EXPECT_EQ(key.check(gradients, 0).fault, "dw_up is missing");
    }
  }
}

// The gradients of the operands rounded to f16, which has tf32's ten bits. Many units with two tokens each
// bring every coincidence.
TEST(Backward, RaisesNoFalseAlarmOnRoundedProducts) {
  for (std::size_t trial = 0; trial < 2 * kBlockTypes.size(); ++trial) {
    const BlockType& block = kBlockTypes.at(trial / 2);
    const std::int64_t d = trial % 2 == 0 ? 8 : 200;
    Case spec{d, 40'000 / d, 2, block, false, Precision::tf32, Pass::train};
    const std::vector<std::int64_t> tokens = {0, 1};
    const GradientKey key(spec, make_operands(spec, 1), tokens, 1);
    spec.precision = Precision::f16;
    const Operands rounded = make_operands(spec, 1);
    const Rows x = rows_of(*rounded.inputs[0], tokens);
    const Rows dy = rows_of(*rounded.output_gradients[0], tokens);
    const std::vector<UnitInputs> inputs = unit_inputs(rounded, x, dy);
    std::map<Gradient, Values> values = {{Gradient::dx, Values(x.size())}};
    for (const Gradient which : {Gradient::dw_gate, Gradient::dw_up, Gradient::dw_down})
      values[which].resize(spec.d * spec.hidden);
    for (std::int64_t at = 0; at < std::ssize(inputs) * spec.d; ++at) {
      const std::int64_t i = at % spec.d;
      const std::int64_t unit = at / spec.d % spec.hidden;
      const std::int64_t token = at / spec.d / spec.hidden;
      const UnitOutputs out = differentiate(block, inputs[at / spec.d]);
      const auto back = [&](Gradient which, const Layer& layer, double gradient) {
        float weight = 0;
        if (layer.weights) layer.weights->read(unit * spec.d + i, {&weight, 1});
        values[which][unit * spec.d + i] += static_cast<float>(gradient * x[token * spec.d + i]);
        values[Gradient::dx][token * spec.d + i] += static_cast<float>(gradient * weight);
      };
      back(Gradient::dw_gate, rounded.gate, out.gate_gradient);
      back(Gradient::dw_up, rounded.up, out.up_gradient);
      values[Gradient::dw_down][i * spec.hidden + unit] += static_cast<float>(out.hidden * dy[token * spec.d + i]);
    }
    Gradients gradients;
    for (const auto& [which, all] : values) {
      const std::int64_t columns = which == Gradient::dw_down ? spec.hidden : spec.d;
      gradients[which] = {NumberFormat::f32, std::ssize(all) / columns, columns, columns,
                          reinterpret_cast<const std::byte*>(all.data())};
    }
    EXPECT_EQ(key.check(gradients, 0).fault, "") << block.name;
  }
}

// One token and one unit, with x · w a rounding error away from zero.
TEST(Backward, EitherSideOfAKinkWithinRoundingIsRight) {
  const Case spec{1, 1, 1, block_named("relu"), false, Precision::f32, Pass::train};
  const auto is_right = [&](float weight, float slope) {
    const auto scalar = [](float value) {
      auto matrix = std::make_shared<Matrix>(NumberFormat::f32, 1, 1);
      matrix->write(0, std::array{value});
      return matrix;
    };
    const auto layer = [](float value) {
      return Layer{
          std::make_shared<const Weights>(Format::f32, 1, 1, [=](auto, auto out) { std::ranges::fill(out, value); })};
    };
    const Operands operands{{scalar(1), scalar(1)}, {}, layer(weight), layer(1), {scalar(1), scalar(1)}};
    const std::array results = {scalar(slope * weight), scalar(slope), scalar(std::max(weight, 0.0F))};
    Gradients gradients;
    gradients[Gradient::dx] = results[0]->view();
    gradients[Gradient::dw_up] = results[1]->view();
    gradients[Gradient::dw_down] = results[2]->view();
    return GradientKey(spec, operands, std::vector<std::int64_t>{0}, 1).check(gradients, 0).fault.empty();
  };
  for (const float weight : {1e-7F, -1e-7F}) EXPECT_TRUE(is_right(weight, 0) && is_right(weight, 1));
  EXPECT_TRUE(is_right(1e-3F, 1) && is_right(-1e-3F, 0));
  EXPECT_FALSE(is_right(1e-3F, 0) || is_right(-1e-3F, 1));
}

}  // namespace
}  // namespace ffnbench
