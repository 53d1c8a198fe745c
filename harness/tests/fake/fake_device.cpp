#include "tests/fake/fake_device.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <limits>

#include "formats/quantise.h"
#include "spec/cost.h"
#include "verify/reference.h"

namespace ffnbench::fake {
namespace {

using Values = std::vector<float>;

Values all_of(const auto& matrix) {
  Values values(matrix.size());
  matrix.read(0, values);
  return values;
}

void misbehave(Fault fault) {
  if (fault == Fault::crash) {
    std::cerr << "the fake device gives up\n";
    std::abort();
  }
  if (fault == Fault::garbage) {
    constexpr int kReplyChannel = 3;  // the first free descriptor, which the worker moved its stdout to
    for (int descriptor = kReplyChannel; descriptor < 16; ++descriptor) dprintf(descriptor, "\xff not JSON\n");
  }
  while (fault == Fault::hang) pause();
}

std::vector<Candidate> candidates_of(const Script& script, const Case& spec) {
  if (spec.kernel != Kernel::library) return script.candidates(spec);
  if (!script.library) throw Unsupported("the fake device has no library");
  return {*script.library};
}

class FakeBlock : public Block {
 public:
  FakeBlock(FakeDevice& device, const Script& script, const Case& spec, Operands operands)
      : device_(&device),
        script_(&script),
        spec_(spec),
        operands_(std::move(operands)),
        hidden_(spec.batch * spec.hidden),
        y_(spec.batch * spec.d) {}

  void prepare_candidates() override { script_->on_preparing(); }

  void choose(const Choice& choice) override {
    index_ = choice.at(0);
    script_->on_choice(index_);
    candidate_ = candidates_of(*script_, spec_).at(index_);
    if (candidate_.fault == Fault::refused) throw KernelFailure("the driver refuses it");
    if (candidate_.fault == Fault::unsupported) throw Unsupported("not this candidate");
  }

  Timing run(std::int64_t first, std::int64_t count) override {
    misbehave(candidate_.fault == Fault::crash_later && first > 500 ? Fault::crash : candidate_.fault);
    device_->runs.emplace_back(first, count);
    for (std::int64_t pass = std::max(first, first + count - 2); pass < first + count; ++pass) {
      if (candidate_.fault != Fault::no_work) compute(pass);
    }
    const double seconds =
        static_cast<double>(count) * candidate_.pass_us * script_->slowdown(std::ssize(device_->runs)) * 1e-6;
    return {candidate_.fault == Fault::stopped_clock ? 0 : seconds, seconds + kLaunchUs * 1e-6};
  }

  void poison() override {
    for (Values* values : {&hidden_, &y_}) std::ranges::fill(*values, std::numeric_limits<float>::quiet_NaN());
  }

  Matrix read() override {
    script_->on_read();
    return stored(y_, spec_.batch);
  }

  BlockInfo info() const override {
    return {fmt::format("candidate {}", index_), "f32", weight_bytes(spec_), 2 * token_bytes(spec_), kWorkspaceBytes};
  }

 private:
  Matrix stored(const Values& values, std::int64_t rows) const {
    Matrix matrix(traits_of(spec_.precision).storage, rows, std::ssize(values) / rows);
    matrix.write(0, values);
    return matrix;
  }

  Values rounded(const Values& values) const { return all_of(stored(values, 1)); }

  Values project(const Layer& layer, Values in) const {
    const Values weights = all_of(*layer.weights);
    const std::int64_t outputs = layer.weights->rows();
    const std::int64_t inputs = layer.weights->columns();
    const Values bias = layer.bias && candidate_.fault != Fault::no_bias ? all_of(*layer.bias) : Values(outputs);
    const Fault dropped = &layer == &operands_.down ? Fault::no_last_hidden : Fault::no_last_input;
    Values out(spec_.batch * outputs);
    for (std::int64_t token = 0; token < spec_.batch; ++token) {
      const Format format = layer.weights->format();
      if (has_row_scales(format)) round_token(format, std::span(in).subspan(token * inputs, inputs));
      for (std::int64_t row = 0; row < outputs; ++row) {
        float sum = 0;
        for (std::int64_t i = 0; i < inputs - (candidate_.fault == dropped ? 1 : 0); ++i) {
          sum += weights[row * inputs + i] * in[token * inputs + i];
        }
        out[token * outputs + row] = sum + bias[row];
      }
    }
    return rounded(out);
  }

  Values hidden_of(const Values& x) const {
    Activation activation = spec_.block.activation;
    if (candidate_.fault == Fault::other_gelu) {
      activation = activation == Activation::gelu ? Activation::gelu_tanh : Activation::gelu;
    }
    Values hidden = project(spec_.block.gated ? operands_.gate : operands_.up, x);
    for (float& value : hidden) value = static_cast<float>(activate(activation, value));
    hidden = rounded(hidden);
    if (spec_.block.gated) {
      std::ranges::transform(hidden, project(operands_.up, x), hidden.begin(),
                             [&](float gate, float up) { return gate * gated_value(activation, up); });
    }
    return rounded(hidden);
  }

  void compute(std::int64_t pass) {
    const Fault fault = candidate_.fault;
    const Values before = hidden_;
    hidden_ = hidden_of(all_of(*operands_.inputs[fault == Fault::stale_input ? 0 : pass % kInputCount]));
    const Values y = project(operands_.down, fault == Fault::missing_barrier ? before : hidden_);
    std::copy(y.begin(), y.end() - (fault == Fault::no_last_token ? spec_.d : 0), y_.begin());
    if (fault == Fault::wrong_later && pass > 500) y_.front() += 1;
  }

  FakeDevice* device_;
  const Script* script_;
  Case spec_;
  Operands operands_;
  std::size_t index_ = 0;
  Candidate candidate_;
  Values hidden_;
  Values y_;
};

class OneMillisecond : public Work {
 public:
  explicit OneMillisecond(Fault fault) : fault_(fault) {}

  Timing run(std::int64_t /*first*/, std::int64_t count) override {
    misbehave(fault_);
    return {static_cast<double>(count) * 1e-3, static_cast<double>(count) * 1e-3};
  }

 private:
  Fault fault_;
};

}  // namespace

DeviceInfo FakeDevice::info() const {
  return {.id = script_.id,
          .backend = "fake",
          .name = "Fake device",
          .hardware_id = "0000:0000",
          .software = script_.software,
          .memory_bytes = 1 << 30,
          .driver = script_.driver,
          .precisions = {Precision::f32, Precision::f16, Precision::bf16}};
}

Offer FakeDevice::offer(const Case& spec) const {
  if (spec.pass == Pass::train) throw Unsupported("the fake device does not train");
  Knob knob{"kernel", std::vector<std::string>(candidates_of(script_, spec).size())};
  for (std::size_t i = 0; i < knob.options.size(); ++i) knob.options[i] = fmt::format("candidate {}", i);
  return {.knobs = {knob}, .bytes_per_copy = weight_bytes(spec)};
}

std::unique_ptr<Block> FakeDevice::build(const Case& spec, const Operands& operands, std::int64_t weight_copies) {
  copies = weight_copies;
  runs.clear();
  return std::make_unique<FakeBlock>(*this, script_, spec, operands);
}

std::vector<ProbeOffer> FakeDevice::probes(const Case& /*spec*/, Limit limit, std::int64_t /*cold_bytes*/) {
  const double per_second = limit == Limit::memory ? script_.bytes_per_s() : kFlopsPerSecond;
  std::vector<ProbeOffer> probes;
  for (const double share : {0.5, 1.0, 0.7}) {
    const Fault fault = share == 1 ? script_.fastest_probe : Fault::none;
    const auto make = [=] {
      if (fault == Fault::refused) throw KernelFailure("the probe does not compile");
      return Probe{std::make_unique<OneMillisecond>(fault), share * per_second * 1e-3,
                   [=] { return fault == Fault::none; }};
    };
    probes.push_back({fmt::format("probe {}", probes.size()), make});
  }
  return probes;
}

}  // namespace ffnbench::fake
