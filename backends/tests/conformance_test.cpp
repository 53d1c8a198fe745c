// One suite for every backend: it is linked with each in turn, and runs on every device that is present.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <ranges>
#include <set>

#include "backend/backend.h"
#include "spec/check_cases.h"
#include "spec/cost.h"
#include "support/enum_name.h"
#include "tests/every_candidate.h"
#include "worker/checked_block.h"
#include "worker/measure_case.h"

namespace ffnbench {
namespace {

constexpr auto kKernels = magic_enum::enum_values<Kernel>();

// FFNBENCH_TEST_ONE_IN=N has the long sweeps take a seeded sample of their cases.
std::uint64_t one_in(const char* variable = "FFNBENCH_TEST_ONE_IN") {
  const char* setting = std::getenv(variable);
  return setting != nullptr ? std::stoul(setting) : 1;
}

class Conformance : public testing::Test {
 protected:
  void SetUp() override {
    try {
      devices = open_devices();
    } catch (const std::exception& absent) {
      GTEST_SKIP() << kNoDevice << absent.what();
    }
  }

  void TearDown() override { EXPECT_TRUE(IsSkipped() || cases_run > 0) << "this test ran no case"; }

  // Calls `test` with `spec` in each precision of each device that can run it.
  void everywhere(Case spec, const auto& test, std::uint64_t sampled_one_in = 1) {
    for (const auto& device : devices) {
      const DeviceInfo info = device->info();
      // Minutes each on an emulated GPU, whose backend meets its limits in tests of its own.
      if (info.software && std::max(spec.hidden, spec.batch) > 10'000) continue;
      for (const Precision precision : info.precisions) {
        spec.precision = precision;
        spec.threads = info.default_threads;
        const std::string name = info.id + ' ' + case_id(spec);
        if (std::hash<std::string>()(name) % sampled_one_in != 0 || !offer_for(*device, spec)) continue;
        SCOPED_TRACE(name);
        ++cases_run;
        test(*device, spec);
      }
    }
  }

  void sweep(const Case& spec) { everywhere(spec, expect_every_candidate_right, one_in()); }

  std::vector<std::unique_ptr<Device>> devices;
  int cases_run = 0;
};

class TrainingConformance : public Conformance {
  void SetUp() override {
    Conformance::SetUp();
    if (!IsSkipped() && !trains(*devices.front())) GTEST_SKIP() << "this backend does not train";
  }
};

// In a sample, each runs on just one of the devices that have the most candidates for it, unless more are asked for.
TEST_F(Conformance, TheCasesOfCheck) {
  const bool takes_all = one_in() == 1 || std::getenv("FFNBENCH_TEST_EVERY_DEVICE") != nullptr;
  for (const Case& shape : check_cases(Precision::f32)) {
    std::map<Case, std::multimap<std::pair<std::size_t, std::size_t>, Device*, std::greater<>>> ranked;
    everywhere(shape, [&](Device& device, const Case& spec) {
      const std::size_t lot = std::hash<std::string>()(device.info().id + case_id(spec));
      ranked[spec].emplace(std::pair(candidates_of(device.offer(spec)).size(), lot), &device);
    });
    for (const auto& [spec, ranking] : ranked) {
      if (std::hash<std::string>()(case_id(spec)) % one_in("FFNBENCH_TEST_CHECK_ONE_IN") != 0) continue;
      for (const auto& [rank, device] : ranking | std::views::take(takes_all ? ranking.size() : 1)) {
        expect_every_candidate_right(*device, spec);
      }
    }
  }
}

TEST_F(Conformance, CheckBringsOutEveryCandidate) {
  everywhere({}, [](Device& device, const Case& anywhere) {
    const auto add_candidates = [&](std::set<std::string>& names, Case spec) {
      spec.threads = anywhere.threads;
      for (const Knob& knob : offer_for(device, spec).value_or(Offer()).knobs)
        names.insert(knob.options.begin(), knob.options.end());
    };
    std::set<std::string> checked;
    for (const Case& spec : check_cases(anywhere.precision)) add_candidates(checked, spec);
    std::set<std::string> offered;
    for (const auto& [d, hidden] : {std::pair{64, 96}, {768, 2048}, {4096, 14336}}) {
      for (const std::int64_t batch : {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 4096}) {
        for (const Kernel kernel : kKernels) {
          for (const Pass pass : {Pass::forward, Pass::train})
            add_candidates(offered, {d, hidden, batch, {}, false, anywhere.precision, pass, kernel});
        }
      }
    }
    std::erase_if(offered, [&](const std::string& name) { return checked.contains(name); });
    EXPECT_EQ(offered, std::set<std::string>());
  });
}

TEST_F(Conformance, EveryBlockOnAwkwardShapes) {
  for (const auto& [d, hidden, batch] : {std::array{1, 1, 1}, {10, 1023, 3}, {67, 131, 1}, {61, 97, 37}}) {
    for (const BlockType& block : kBlockTypes) {
      for (const bool bias : {false, true}) {
        for (const Kernel kernel : kKernels) sweep({d, hidden, batch, block, bias, {}, {}, kernel});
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
    for (const Kernel kernel : kKernels) sweep({d, hidden, batch, {}, true, {}, {}, kernel});
  }
}

TEST_F(TrainingConformance, EveryBlock) {
  for (const auto& [d, hidden, batch] : {std::array{1, 1, 1}, {10, 1023, 3}, {67, 131, 1}, {61, 97, 37}}) {
    for (const BlockType& block : kBlockTypes) {
      for (const bool bias : {false, true}) {
        for (const Kernel kernel : {Kernel::best, Kernel::unfused})
          sweep({d, hidden, batch, block, bias, {}, Pass::train, kernel});
      }
    }
  }
}

// With so many pre-activations, some fall within rounding of a kink.
TEST_F(TrainingConformance, ShapesWithOneSideTinyOrLarge) {
  for (const auto& [d, hidden, batch] :
       {std::array{1, 300, 7}, {300, 1, 7}, {3, 5, 70'001}, {8, 70'001, 2}, {260, 520, 300}, {1024, 70, 5}}) {
    for (const char* name : {"relu", "reglu", "swiglu_clamped"}) {
      sweep({d, hidden, batch, find_block_type(name).value_or(BlockType()), true, {}, Pass::train});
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
    for (const Pass pass : {Pass::forward, Pass::train}) {
      spec.pass = pass;
      everywhere(spec, require_every_candidate_right, std::min<std::uint64_t>(one_in(), 13));  // or none is left
    }
  }));
}

// A backend that always read the first copy would time a cache, and call it memory.
TEST_F(Conformance, ASpoiltCopyOfTheWeightsSpoilsExactlyItsOwnPasses) {
  constexpr std::int64_t kCopies = 3;
  const auto test = [](Device& device, const Case& spec) {
    const Operands operands = make_operands(spec, 1);
    const AnswerKey key(spec, operands, 1);
    const std::unique_ptr<Block> block = device.build(spec, operands, kCopies);
    const std::vector<Choice> choices = candidates_of(device.offer(spec));
    for (const Choice& choice : std::set{choices.front(), choices.back()}) {
      std::size_t tensor = 0;
      for (;; ++tensor) {
        const std::int64_t spoilt = static_cast<std::int64_t>(tensor + 1) % kCopies;
        block->choose(choice);
        if (!block->spoil_weights(tensor, spoilt)) break;
        for (std::int64_t pass = kCopies; pass < 2 * kCopies; ++pass) {
          block->run(pass, 1);
          EXPECT_EQ(key.check(block->read(), pass % kInputCount).fault.empty(), pass % kCopies != spoilt)
              << "pass " << pass << " and tensor " << tensor << " of " << block->info().implementation;
        }
      }
      EXPECT_GE(tensor, 2U);
    }
  };
  everywhere({20, 30, 1, {}, true}, test);
  everywhere({20, 30, 2, {}, true, {}, Pass::train}, test);
}

TEST_F(Conformance, EachProjectionHasItsOwnFormat) {
  for (const auto& [up, down] : {std::pair{Format::q4_0, Format::q8_0}, {Format::q8_0, Format::q4_0}}) {
    for (const auto& device : devices) {
      const DeviceInfo info = device->info();
      if (std::ranges::count(info.precisions, up) == 0) continue;
      for (const std::int64_t batch : up == Format::q4_0 ? std::vector{1, 19} : std::vector{1}) {
        ++cases_run;
        expect_every_candidate_right(*device, {.d = 67,
                                               .hidden = 131,
                                               .batch = batch,
                                               .precision = up,
                                               .threads = info.default_threads,
                                               .down_format = down});
      }
    }
  }
  if (cases_run == 0) GTEST_SKIP() << "this backend has no block formats";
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
TEST_F(TrainingConformance, AWrongGradientIsCaught) {
  for (const char* name : {"relu", "swiglu", "swiglu_clamped"}) {
    const BlockType type = find_block_type(name).value_or(BlockType());
    everywhere({48, 96, 16, type, true, {}, Pass::train}, [](Device& device, const Case& spec) {
      Operands operands = make_operands(spec, 1);
      const AnswerKey key(spec, operands, 1);
      const auto after_one_pass = [&] {
        auto block = device.build(spec, operands, 1);
        block->choose(Choice(device.offer(spec).knobs.size()));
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
    for (const Warning& warning : record.warnings) EXPECT_FALSE(is_about_candidate(warning)) << warning.text;
  });
}

TEST_F(Conformance, EveryProbeRunsAndIsRight) {
  everywhere({}, [](Device& device, const Case& spec) {
    for (const Limit limit : {Limit::memory, Limit::compute}) {
      if (limit == Limit::memory && spec.precision != Precision::f32) continue;
      const std::vector<ProbeOffer> probes = device.probes(spec, limit, 1 << 22);
      EXPECT_FALSE(probes.empty());
      for (const auto& [name, make] : probes) {
        const Probe probe = make();
        EXPECT_GE(probe.amount_per_pass, limit == Limit::memory ? 1 << 20 : 1);
        EXPECT_GT(probe.work->run(0, 1).device_seconds, 0);
        EXPECT_TRUE(probe.verify()) << name;
        EXPECT_FALSE(probe.verify()) << name << " passes without having run";
      }
    }
  });
}

}  // namespace
}  // namespace ffnbench
