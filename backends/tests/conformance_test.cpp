// One suite for every backend: it is linked with each in turn, and runs on every device that is present.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/backend.h"
#include "ffn/cost.h"
#include "support/enum_name.h"
#include "tests/every_candidate.h"
#include "worker/checked_block.h"
#include "worker/measure_case.h"

namespace ffnbench {
namespace {

constexpr auto kKernels = magic_enum::enum_values<Kernel>();

class Conformance : public testing::Test {
 protected:
  void SetUp() override {
    try {
      devices = open_devices();
    } catch (const std::exception& absent) {
      GTEST_SKIP() << kNoDevice << absent.what();
    }
  }

  // Calls `test` with `spec` in each precision of each device.
  void everywhere(Case spec, const auto& test, bool quantised_too = true) {
    for (const auto& device : devices) {
      const DeviceInfo info = device->info();
      // Minutes each on an emulated GPU, whose backend meets its limits in tests of its own.
      if (info.software && std::max(spec.hidden, spec.batch) > 10'000) continue;
      for (const Precision precision : info.precisions) {
        // It compiles each block anew, and slowly. The random shapes bring the other blocks to its quantised kernels.
        if (info.software && is_quantised(traits_of(precision).weights) && !quantised_too) continue;
        spec.precision = precision;
        spec.threads = info.default_threads;
        SCOPED_TRACE(info.id + ' ' + case_id(spec));
        test(*device, spec);
      }
    }
  }

  std::vector<std::unique_ptr<Device>> devices;
};

TEST_F(Conformance, EveryBlockOnAwkwardShapes) {
  for (const auto& [d, hidden, batch] : {std::array{1, 1, 1}, {10, 1023, 3}, {67, 131, 1}, {61, 97, 37}}) {
    for (const BlockType& block : kBlockTypes) {
      // These two turn the zeros that pad the hidden layer into something else, or change the gate's other factor.
      const bool is_awkward = block.name == "sigmoid" || block.name == "swiglu_clamped";
      for (const bool bias : {false, true}) {
        for (const Kernel kernel : kKernels) {
          everywhere({d, hidden, batch, block, bias, {}, {}, kernel}, expect_every_candidate_right, is_awkward);
        }
      }
    }
  }
}

TEST_F(Conformance, ShapesWithOneSideTinyOrLarge) {
  for (const auto& [d, hidden, batch] : {std::array{1, 300, 7},
                                         {300, 1, 7},
                                         {1, 4099, 1},
                                         {4099, 1, 1},
                                         {3, 5, 70'001},
                                         {8, 70'001, 2},
                                         {64, 256, 64},
                                         {512, 1408, 1},
                                         {384, 1024, 16},
                                         {260, 520, 300},
                                         {1024, 70, 5}}) {
    for (const Kernel kernel : kKernels) {
      everywhere({d, hidden, batch, {}, true, {}, {}, kernel}, expect_every_candidate_right);
    }
  }
}

TEST_F(Conformance, TrainingInEveryBlock) {
  for (const auto& [d, hidden, batch] : {std::array{1, 1, 1}, {10, 1023, 3}, {67, 131, 1}, {61, 97, 37}}) {
    for (const BlockType& block : kBlockTypes) {
      for (const bool bias : {false, true}) {
        for (const Kernel kernel : {Kernel::best, Kernel::unfused}) {
          everywhere({d, hidden, batch, block, bias, {}, Pass::train, kernel}, expect_every_candidate_right);
        }
      }
    }
  }
}

// With so many pre-activations, some fall within rounding of a kink.
TEST_F(Conformance, TrainingOnShapesWithOneSideTinyOrLarge) {
  for (const auto& [d, hidden, batch] :
       {std::array{1, 300, 7}, {300, 1, 7}, {3, 5, 70'001}, {8, 70'001, 2}, {260, 520, 300}, {1024, 70, 5}}) {
    for (const char* name : {"relu", "reglu", "swiglu_clamped"}) {
      const BlockType block = find_block_type(name).value_or(BlockType());
      everywhere({d, hidden, batch, block, true, {}, Pass::train}, expect_every_candidate_right);
    }
  }
}

TEST_F(Conformance, RandomShapes) {
  const auto size = [](int most) { return *rc::gen::resize(100, rc::gen::inRange(1, most)); };
  EXPECT_TRUE(rc::check([&] {
    Case spec{size(300),
              size(600),
              size(*rc::gen::element(3, 20, 150)),
              *rc::gen::elementOf(kBlockTypes),
              *rc::gen::arbitrary<bool>(),
              {},
              {},
              *rc::gen::elementOf(kKernels)};
    everywhere(spec, expect_every_candidate_right);
    spec.pass = Pass::train;
    everywhere(spec, expect_every_candidate_right);
  }));
}

TEST_F(Conformance, ChangingOneTokenChangesNoOther) {
  constexpr std::int64_t kChanged = 5;
  everywhere({40, 100, 9}, [](Device& device, const Case& spec) {
    Operands operands = make_operands(spec, 1);
    std::vector<float> x(spec.batch * spec.d);
    operands.inputs[0]->read(0, x);
    x[kChanged * spec.d] += 1;
    auto changed = std::make_shared<Matrix>(operands.inputs[0]->format(), spec.batch, spec.d);
    changed->write(0, x);
    operands.inputs[1] = changed;

    const auto block = device.build(spec, operands, 1);
    block->choose(Choice(device.offer(spec).knobs.size()));
    std::array<std::vector<float>, 2> y = {x, x};
    for (const int pass : {0, 1}) {
      block->run(pass, 1);
      block->read().read(0, y[pass]);
    }
    for (std::int64_t token = 0; token < spec.batch; ++token) {
      const auto row = [&](int pass) { return std::span(y[pass]).subspan(token * spec.d, spec.d); };
      EXPECT_EQ(std::ranges::equal(row(0), row(1)), token != kChanged) << token;
    }
  });
}

// The device's own kernels, made wrong by being set up for a slightly different case than is checked.
TEST_F(Conformance, ADifferentFunctionIsCaught) {
  const auto is_caught = [](Device& device, const Case& asked, const Case& built) {
    const AnswerKey key(asked, make_operands(asked, 1), 1);
    const auto block = device.build(built, make_operands(built, 1), 1);
    CheckedBlock checked(*block, key);
    checked.choose(Choice(device.offer(built).knobs.size()));
    EXPECT_THROW(checked.single_calls(1), WrongOutput);
  };
  everywhere({96, 256, 4, {"gelu", Activation::gelu, false}, true}, [&](Device& device, const Case& spec) {
    Case other = spec;
    other.bias = false;
    is_caught(device, spec, other);
    other = spec;
    other.block = {"gelu_tanh", Activation::gelu_tanh, false};
    if (spec.precision == Precision::f32) is_caught(device, spec, other);
  });
}

// The wide bounds of the quantised precisions must not hide a kernel that misses a row.
TEST_F(Conformance, ADroppedRowIsCaught) {
  const auto without_row = [](const Layer& layer, std::int64_t dropped) {
    const auto& all = layer.weights;
    const auto source = [=](std::int64_t first, std::span<float> values) {
      all->read(first, values);
      for (std::int64_t i = 0; i < std::ssize(values); ++i)
        values[i] *= (first + i) / all->columns() == dropped ? 0 : 1;
    };
    return Layer{std::make_shared<const Weights>(all->format(), all->rows(), all->columns(), source), layer.bias};
  };
  everywhere({48, 96, 16}, [&](Device& device, const Case& spec) {
    const Operands operands = make_operands(spec, 1);
    const AnswerKey key(spec, operands, 1);
    const auto fault_without = [&](Layer Operands::* layer, std::int64_t row) {
      Operands faulty = operands;
      faulty.*layer = without_row(operands.*layer, row);
      const auto block = device.build(spec, faulty, 1);
      block->choose(candidates_of(device.offer(spec)).back());
      block->run(0, 1);
      return key.check(block->read(), 0).fault;
    };
    EXPECT_EQ(fault_without(&Operands::up, -1), "");
    EXPECT_NE(fault_without(&Operands::gate, 0), "");
    EXPECT_NE(fault_without(&Operands::up, spec.hidden - 1), "");
    EXPECT_NE(fault_without(&Operands::down, spec.d - 1), "");
  });
}

// The device's own gradients, made wrong afterwards or by giving it another dy than is checked.
TEST_F(Conformance, AWrongGradientIsCaught) {
  for (const char* name : {"relu", "swiglu", "swiglu_clamped"}) {
    const BlockType type = find_block_type(name).value_or(BlockType());
    everywhere({48, 96, 16, type, true, {}, Pass::train}, [](Device& device, const Case& spec) {
      const std::optional<Offer> offer = offer_for(device, spec);
      if (!offer) return;
      Operands operands = make_operands(spec, 1);
      const AnswerKey key(spec, operands, 1);
      const auto after_one_pass = [&] {
        auto block = device.build(spec, operands, 1);
        block->choose(Choice(offer->knobs.size()));
        block->run(0, 1);
        return block;
      };
      const auto block = after_one_pass();
      const Matrix y = block->read();
      const Gradients right = block->gradients();
      for (const Gradient which : magic_enum::enum_values<Gradient>()) {
        if (!has_gradient(spec, which)) continue;
        std::vector<float> values(right[which].rows() * right[which].columns());
        right[which].read(0, values);
        const auto fault_with = [&](const std::vector<float>& changed) {
          Matrix matrix(NumberFormat::f32, right[which].rows(), right[which].columns());
          matrix.write(0, changed);
          Gradients gradients = right;
          gradients[which] = matrix.view();
          return key.check(y, gradients, 0).fault;
        };
        EXPECT_EQ(fault_with(values), "");
        std::vector<float> larger = values;
        for (float& value : larger) value *= 1 + 8 * static_cast<float>(traits_of(spec.precision).error_bound);
        EXPECT_TRUE(fault_with(larger).starts_with(name_of(which))) << name_of(which);
        std::fill(values.end() - right[which].columns(), values.end(), 0.0F);
        EXPECT_TRUE(fault_with(values).starts_with(name_of(which))) << name_of(which) << " without its last row";
      }

      auto dy = std::make_shared<Matrix>(y.format(), spec.batch, spec.d);
      std::memcpy(dy->data(), operands.output_gradients[0]->data(), dy->bytes() / spec.batch * (spec.batch - 1));
      operands.output_gradients[0] = dy;
      const auto without_last_token = after_one_pass();
      Gradients gradients = without_last_token->gradients();
      gradients[Gradient::dx] = right[Gradient::dx];
      EXPECT_NE(key.check(y, gradients, 0).fault, "");
    });
  }
}

TEST_F(Conformance, AWholeMeasurementDropsNoCandidate) {
  everywhere({.d = 128, .hidden = 320, .batch = 1, .cache = Cache::warm}, [](Device& device, const Case& spec) {
    const Record record = measure_case(device, spec, {.time_s = 0.005});
    EXPECT_EQ(record.status, Status::ok) << record.message.value_or("");
    EXPECT_GT(record.latency_us, 0);
    EXPECT_LE(record.error, traits_of(spec.precision).error_bound);
    for (const std::string& warning : record.warnings) EXPECT_FALSE(warning.starts_with("dropped")) << warning;
  });
}

TEST_F(Conformance, EveryProbeRuns) {
  everywhere({}, [](Device& device, const Case& spec) {
    for (const Limit limit : {Limit::memory, Limit::compute}) {
      const std::vector<Probe> probes = device.probes(spec, limit, 1 << 24);
      EXPECT_FALSE(probes.empty());
      for (const Probe& probe : probes) {
        EXPECT_GE(probe.amount_per_pass, limit == Limit::memory ? 1 << 20 : 1);
        EXPECT_GT(probe.work->run(0, 2).device_seconds, 0);
      }
    }
  });
}

}  // namespace
}  // namespace ffnbench
