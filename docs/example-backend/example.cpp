// The least that a backend can be: plain loops on one thread, in f32. docs/backends.md walks through it.

#include <algorithm>
#include <chrono>
#include <limits>
#include <numeric>
#include <vector>

#include "backend/backend.h"
#include "ffn/cost.h"
#include "ffn/reference.h"

namespace ffnbench {
namespace {

using Values = std::vector<float>;

Values values_of(const auto& source) {
  Values values(source ? source->size() : 0);
  if (source) source->read(0, values);
  return values;
}

// This device's clock is the host's.
Timing timed(std::int64_t first, std::int64_t count, const auto& run_pass) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t pass = first; pass < first + count; ++pass) run_pass(pass);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {.device_seconds = elapsed.count(), .wall_seconds = elapsed.count()};
}

struct StoredLayer {
  explicit StoredLayer(const Layer& layer) : weights(values_of(layer.weights)), bias(values_of(layer.bias)) {}

  float output(std::int64_t row, const float* in, std::int64_t inputs) const {
    return std::transform_reduce(in, in + inputs, &weights[row * inputs], bias.empty() ? 0 : bias[row]);
  }

  Values weights;
  Values bias;
};

struct WeightCopy {
  StoredLayer gate;
  StoredLayer up;
  StoredLayer down;
};

class ExampleBlock : public Block {
 public:
  ExampleBlock(const Case& spec, const Operands& operands, std::int64_t copies)
      : spec_(spec),
        inputs_{values_of(operands.inputs[0]), values_of(operands.inputs[1])},
        copies_(copies, {StoredLayer(operands.gate), StoredLayer(operands.up), StoredLayer(operands.down)}),
        hidden_(spec.hidden),
        y_(spec.batch * spec.d) {}

  void choose(const Choice& /*choice*/) override {}

  Timing run(std::int64_t first, std::int64_t count) override {
    return timed(first, count, [this](std::int64_t pass) {
      for (std::int64_t token = 0; token < spec_.batch; ++token) {
        forward(copies_[pass % copies_.size()], &inputs_[pass % kInputCount][token * spec_.d], &y_[token * spec_.d]);
      }
    });
  }

  void poison() override {
    for (Values* values : {&hidden_, &y_}) std::ranges::fill(*values, std::numeric_limits<float>::quiet_NaN());
  }

  Matrix read() override {
    Matrix y(NumberFormat::f32, spec_.batch, spec_.d);
    y.write(0, y_);
    return y;
  }

  BlockInfo info() const override {
    return {.implementation = "plain loops",
            .arithmetic = "f32",
            .weight_bytes = weight_bytes(spec_),
            .activation_bytes = 2 * token_bytes(spec_) + spec_.hidden * bytes_of(NumberFormat::f32)};
  }

 private:
  // A real backend writes its own activations: these are the reference's, which then checks only the rest.
  void forward(const WeightCopy& copy, const float* x, float* y) {
    const Activation activation = spec_.block.activation;
    for (std::int64_t i = 0; i < spec_.hidden; ++i) {
      const float up = copy.up.output(i, x, spec_.d);
      hidden_[i] = static_cast<float>(spec_.block.gated ? activate(activation, copy.gate.output(i, x, spec_.d)) *
                                                              gated_value(activation, up)
                                                        : activate(activation, up));
    }
    for (std::int64_t i = 0; i < spec_.d; ++i) y[i] = copy.down.output(i, hidden_.data(), spec_.hidden);
  }

  Case spec_;
  std::array<Values, kInputCount> inputs_;
  std::vector<WeightCopy> copies_;
  Values hidden_;
  Values y_;
};

// The dot product of some values with themselves: bound by memory if they are many, and else by arithmetic.
class DotProduct : public Work {
 public:
  explicit DotProduct(std::int64_t count) : values_(count, 1) {}

  Timing run(std::int64_t first, std::int64_t count) override {
    return timed(first, count, [this](std::int64_t /*pass*/) {
      sum_ = 0;
      for (auto part = values_.begin(); part < values_.end(); part += kPart) {
        sum_ = sum_ + std::transform_reduce(part, part + kPart, part, 0.0F);
      }
    });
  }

  bool verify() {
    const bool is_right = sum_ == static_cast<double>(values_.size());
    sum_ = 0;
    return is_right;
  }

  static constexpr std::int64_t kPart = 4096;  // of the values: few enough that f32 sums them exactly

 private:
  Values values_;
  volatile double sum_ = 0;
};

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
    return {.knobs = {{"kernel", {"plain loops"}}},
            .bytes_per_copy = weight_bytes(spec),
            .other_bytes = (kInputCount + 1) * token_bytes(spec) + spec.hidden * bytes_of(NumberFormat::f32)};
  }

  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override {
    return std::make_unique<ExampleBlock>(spec, operands, weight_copies);
  }

  std::vector<ProbeOffer> probes(const Case& /*spec*/, Limit limit, std::int64_t cold_bytes) override {
    const std::int64_t count =
        limit == Limit::memory ? cold_bytes / 4 / DotProduct::kPart * DotProduct::kPart : DotProduct::kPart;
    const auto make = [=] {
      auto work = std::make_unique<DotProduct>(count);
      const auto verify = [product = work.get()] { return product->verify(); };
      return Probe{std::move(work), static_cast<double>(count * (limit == Limit::memory ? 4 : 2)), verify};
    };
    return {{"a dot product", make}};
  }
};

}  // namespace

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(std::make_unique<ExampleDevice>());
  return devices;
}

}  // namespace ffnbench
