#include <algorithm>
#include <limits>

#include "support/enum_name.h"
#include "tests/fake/fake_device.h"
#include "tests/helpers.h"
#include "verify/answer_key.h"
#include "worker/measure_case.h"

namespace ffnbench {
namespace {

using fake::Fault;

constexpr auto kPrecisions = magic_enum::enum_values<Precision>();

Record measure_with(Fault fault, const Case& spec) {
  fake::FakeDevice device({.candidates = [=](const Case&) { return std::vector{fake::Candidate{100, fault}}; }});
  return measure_case(device, spec, {.time_s = 0.1});
}

Matrix output_of(const Case& spec, const Operands& operands) {
  fake::FakeDevice device;
  const auto block = device.build(spec, operands, 1);
  block->choose({0});
  block->run(0, 1);
  return block->read();
}

TEST(Verification, WrongKernelsGetNoTime) {
  for (const Precision precision : kPrecisions) {
    for (const char* block : {"gelu", "swiglu"}) {
      const Case spec{33, 70, 5, block_named(block), true, precision};
      EXPECT_EQ(measure_with(Fault::none, spec).status, Status::ok);
      for (const Fault fault : {Fault::no_bias, Fault::no_last_token, Fault::no_last_input, Fault::no_last_hidden,
                                Fault::missing_barrier, Fault::stale_input, Fault::wrong_later}) {
        const Record record = measure_with(fault, spec);
        EXPECT_EQ(record.status, Status::wrong) << record.id << ' ' << name_of(fault);
        EXPECT_TRUE(record.message);
        EXPECT_FALSE(record.latency_us || record.samples_us || record.call_latency_us || record.tflops);
      }
    }
  }
}

TEST(Verification, TellsTheTwoFormsOfGeluApartInF32) {
  for (const char* block : {"gelu", "gelu_tanh", "geglu", "geglu_tanh"}) {
    const Case spec{64, 256, 1, block_named(block), true};
    EXPECT_EQ(measure_with(Fault::none, spec).status, Status::ok) << block;
    EXPECT_EQ(measure_with(Fault::other_gelu, spec).status, Status::wrong) << block;
  }
}

// Many tokens, so that some come out near zero.
TEST(Verification, RaisesNoFalseAlarmOnTinyShapes) {
  for (const auto& [d, hidden] : {std::pair{1, 1}, {1, 2}, {2, 3}, {1, 50}, {3, 200}, {40, 1}, {40, 6}, {20, 60}}) {
    for (const BlockType& block : kBlockTypes) {
      for (const Precision precision : kPrecisions) {
        for (const bool bias : {false, true}) {
          const Case spec{d, hidden, 1000, block, bias, precision};
          const std::uint64_t seed = hidden;
          const Operands operands = make_operands(spec, seed);
          EXPECT_EQ(AnswerKey(spec, operands, seed).check(output_of(spec, operands), 0).fault, "") << case_id(spec);
        }
      }
    }
  }
}

RC_GTEST_PROP(Verification, ErrorIsTheWorstRelativeNormOfAToken, ()) {
  const Case spec{128, 512, 3, *rc::gen::elementOf(kBlockTypes), true};
  const Operands operands = make_operands(spec, 1);
  const AnswerKey key(spec, operands, 1);
  const int token = *rc::gen::inRange(0, 3);
  const float excess = *rc::gen::element(5e-6F, 1e-4F, 0.5F);
  Matrix y = output_of(spec, operands);
  std::vector<float> row(spec.d);
  y.read(token * spec.d, row);
  for (float& value : row) value *= 1 + excess;
  y.write(token * spec.d, row);
  const Verdict verdict = key.check(y, 0);
  RC_ASSERT(verdict.fault.empty() == (excess < 1e-5));
  RC_ASSERT(verdict.error < excess * 1.1);
  RC_ASSERT(verdict.error > excess * 0.9);
}

TEST(Verification, PrecisionLossIsAgainstTheUnroundedOperands) {
  const auto loss_and_error = [](Precision precision) {
    const Case spec{128, 384, 4, {}, true, precision};
    const Operands operands = make_operands(spec, 3);
    const AnswerKey key(spec, operands, 3);
    const Matrix y = output_of(spec, operands);
    return std::pair(key.precision_loss(y, 0).value_or(-1), key.check(y, 0).error.value_or(-1));
  };
  EXPECT_EQ(loss_and_error(Precision::f32).first, loss_and_error(Precision::f32).second);
  // A few times what rounding one weight costs: 2⁻¹² in f16, 2⁻⁹ in bf16, and a step over √12 in the others.
  for (const auto& [precision, low, high] : {std::tuple{Precision::f16, 3e-4, 1e-3},
                                             {Precision::bf16, 2e-3, 8e-3},
                                             {Precision::q8_0, 4e-3, 1.2e-2},
                                             {Precision::int8, 8e-3, 3e-2},
                                             {Precision::fp8, 3e-2, 9e-2},
                                             {Precision::q4_0, 7e-2, 2e-1}}) {
    const auto [loss, error] = loss_and_error(precision);
    EXPECT_GT(loss, std::max(low, error)) << name_of(precision);
    EXPECT_LT(loss, high) << name_of(precision);
  }
}

TEST(Verification, SaysWhenTheErrorIsNotRelativeToTheOutput) {
  const auto is_scaled = [](const Case& spec) {
    const std::vector<Warning> warnings = measure_with(Fault::none, spec).warnings;
    return std::ranges::any_of(warnings, [](const Warning& warning) { return warning.text.starts_with("error is"); });
  };
  EXPECT_TRUE(is_scaled({1, 16, 500, {}, false, Precision::bf16}));
  EXPECT_FALSE(is_scaled({64, 192, 4, {}, false, Precision::bf16}));
}

TEST(Verification, SamplesALargeCaseAndSeesAnyUnwrittenElement) {
  const Case spec{2, 2, 600'000, block_named("relu"), true};
  const Operands operands = make_operands(spec, 1);
  const AnswerKey key(spec, operands, 1);
  const auto& tokens = key.tokens();
  EXPECT_LT(std::ssize(tokens), spec.batch);
  EXPECT_EQ(tokens.front(), 0);
  EXPECT_EQ(tokens.back(), spec.batch - 1);
  EXPECT_NE(tokens, AnswerKey(spec, operands, 2).tokens());

  Matrix y = output_of(spec, operands);
  EXPECT_EQ(key.check(y, 0).fault, "");
  const std::int64_t unchecked = *std::ranges::adjacent_find(tokens, [](auto a, auto b) { return b > a + 1; }) + 1;
  y.write(unchecked * spec.d + 1, std::array{std::numeric_limits<float>::quiet_NaN()});
  EXPECT_TRUE(has(key.check(y, 0).fault, "y[" + std::to_string(unchecked) + ", 1] was not written"));
}

}  // namespace
}  // namespace ffnbench
