// The least that a backend can be: plain loops on one thread, in f32. docs/backends.md walks through it.

#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "backend/executor.h"
#include "backend/host_engine.h"
#include "verify/reference.h"

namespace ffnbench {
namespace {

float* floats(std::byte* bytes) { return reinterpret_cast<float*>(bytes); }

// Each row of weights is followed by its bias.
std::int64_t packed_bytes(std::int64_t outputs, std::int64_t inputs) { return outputs * (inputs + 1) * 4; }

std::int64_t pack(const Panel& panel, Memory& memory) {
  const Layer& layer = panel.layers.front();
  const std::int64_t inputs = layer.weights->columns();
  const std::int64_t bytes = packed_bytes(panel.outputs, inputs);
  memory.write(0, bytes, [&](std::byte* packed) {
    std::memset(packed, 0, bytes);
    for (std::int64_t row = 0; row < panel.outputs; ++row) {
      const std::span values(floats(packed) + row * (inputs + 1), inputs + 1);
      layer.weights->read(row * inputs, values.first(inputs));
      if (layer.bias) layer.bias->read(row, values.last(1));
    }
  });
  return bytes;
}

void run(const Matmul& op, const Bindings& at) {
  const std::int64_t inputs = op.left.columns;
  for (std::int64_t token = 0; token < op.out.rows; ++token) {
    const float* in = floats(at[op.left]) + token * inputs;
    for (std::int64_t output = 0; output < op.out.columns; ++output) {
      const float* row = floats(at[op.right]) + output * (inputs + 1);
      floats(at[op.out])[token * op.out.columns + output] = std::transform_reduce(in, in + inputs, row, row[inputs]);
    }
  }
}

// A real backend writes its own activations: these are the reference's, which then checks only the rest.
void run(const Elementwise& op, const Bindings& at) {
  for (std::int64_t i = 0; i < op.out.rows * op.out.columns; ++i) {
    const double factor = op.value ? gated_value(op.gate, floats(at[op.value])[i]) : 1;
    floats(at[op.out])[i] = static_cast<float>(activate(op.activation, floats(at[op.in])[i]) * factor);
  }
}

// HostEngine supplies the memory and the clock.
class ExampleEngine : public HostEngine {
 public:
  std::vector<Knob> knobs() const override { return {{"kernel", {"plain loops"}}}; }

  // No padding and no fusion, so a forward pass has only the two kinds of operation above.
  Constraints constraints(const Choice& /*choice*/) const override { return {}; }

  std::int64_t most_packed_bytes(const Tensor& weights, std::int64_t outputs) const override {
    return packed_bytes(outputs, weights.columns);
  }

  Executable compile(const PassPlan& plan, const Choice& /*choice*/) override {
    Executable executable{.description = "plain loops", .arithmetic = "f32"};
    for (const Op& any : plan.ops) {
      if (const auto* matmul = std::get_if<Matmul>(&any)) {
        executable.packers[matmul->right.tensor] = {"rows with biases", pack};
        executable.steps.emplace_back([op = *matmul](const Bindings& at) { run(op, at); });
      } else {
        executable.steps.emplace_back([op = std::get<Elementwise>(any)](const Bindings& at) { run(op, at); });
      }
    }
    return executable;
  }
};

// The dot product of some ones with themselves: bound by memory if they are many, and else by arithmetic.
Probe dot_product(Limit limit, std::int64_t cold_bytes) {
  constexpr std::int64_t kPart = 4096;  // few enough that f32 sums them exactly
  const std::int64_t count = limit == Limit::memory ? cold_bytes / 4 / kPart * kPart : kPart;
  const auto sum = std::make_shared<double>();
  const auto pass = [=, values = std::vector<float>(count, 1)](std::int64_t /*pass*/) {
    *sum = 0;
    for (const float* part = values.data(); part < values.data() + count; part += kPart)
      *sum += std::transform_reduce(part, part + kPart, part, 0.0F);
  };
  return {host_work(pass), static_cast<double>(count * (limit == Limit::memory ? 4 : 2)),
          [=] { return std::exchange(*sum, 0) == static_cast<double>(count); }};
}

class ExampleDevice : public Device {
 public:
  DeviceInfo info() const override {
    return {.id = "example:0",
            .backend = "example",
            .name = "Plain loops",
            .hardware_id = "example",
            .software = true,  // its times say nothing about any hardware
            .memory_bytes = std::int64_t{1} << 30,
            .precisions = {Precision::f32}};
  }

  Offer offer(const Case& spec) const override {
    if (spec.precision != Precision::f32 || spec.pass != Pass::forward || spec.kernel == Kernel::library) {
      throw Unsupported("the example has only a forward pass in f32, and no library");
    }
    return make_offer(ExampleEngine(), spec);
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    return make_block(std::make_unique<ExampleEngine>(), spec, operands, weight_copies);
  }

  std::vector<ProbeOffer> probes(const Case& /*spec*/, Limit limit, std::int64_t cold_bytes) override {
    return {{"a dot product", [=] { return dot_product(limit, cold_bytes); }}};
  }
};

}  // namespace

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(std::make_unique<ExampleDevice>());
  return devices;
}

}  // namespace ffnbench
