#include "vulkan/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "spec/cost.h"
#include "support/enum_name.h"
#include "support/integers.h"
#include "vulkan/device/device_memory.h"
#include "vulkan/device/recorded_work.h"
#include "vulkan/kernels/candidates.h"
#include "vulkan/kernels/helper_programs.h"
#include "vulkan/kernels/operations.h"

namespace ffnbench::vulkan {
namespace {

// The order of tiles comes first, so that on a driver where the faster one is wrong, tuning leaves it at once.
enum Knobs : std::uint8_t { kOrder, kUp, kDown };

Knob make_knob(std::string name, const std::vector<Program>& candidates) {
  Knob knob{std::move(name), {}};
  for (const Program& program : candidates) knob.options.push_back(describe(program));
  return knob;
}

class VulkanEngine : public Engine {
 public:
  VulkanEngine(Gpu& gpu, const Case& spec)
      : gpu_(&gpu),
        spec_(spec),
        capabilities_(gpu.capabilities_for(spec.precision)),
        shape_(block_shape(spec, capabilities_)),
        up_(candidates_for(shape_.up, capabilities_)),
        down_(candidates_for(shape_.down, capabilities_)),
        has_driver_order_(capabilities_.has_driver_order(spec.precision)) {}

  std::vector<Knob> knobs() const override {
    return {has_driver_order_ ? Knob{"order", {"driver", "plain"}} : Knob{"order", {"plain"}}, make_knob("up", up_),
            make_knob("down", down_)};
  }

  Constraints constraints(const Choice& /*choice*/) const override { return constraints_for(spec_, capabilities_); }

  std::int64_t most_packed_bytes(const Tensor& weights, std::int64_t outputs) const override {
    return shape_of(weights, spec_.bias).panel(outputs).packed_bytes(kBiasFormat);
  }

  std::int64_t most_workspace_bytes(const PassPlan& plan, const Choice& /*choice*/) const override {
    return most_workspace_for(plan);
  }

  std::int64_t largest_allocation() const override { return capabilities_.max_buffer_bytes; }
  std::unique_ptr<Memory> allocate(std::int64_t bytes) override { return std::make_unique<DeviceMemory>(*gpu_, bytes); }

  void prepare_candidates() override {
    std::vector<Program> programs = helpers_of(make_plan(spec_, constraints({})), capabilities_);
    for (const auto* candidates : {&up_, &down_}) {
      for (const Program& candidate : *candidates)
        std::ranges::copy(programs_behind(in_order(candidate, has_driver_order_)), std::back_inserter(programs));
    }
    gpu_->pipelines().prepare(std::move(programs));
  }

  Executable compile(const PassPlan& plan, const Choice& choice) override {
    const bool driver_order = has_driver_order_ && choice.at(kOrder) == 0;
    const Program up = in_order(up_.at(choice.at(kUp)), driver_order);
    const Program down = in_order(down_.at(choice.at(kDown)), driver_order);
    for (const auto& programs : {helpers_of(plan, capabilities_), programs_behind(up), programs_behind(down)})
      gpu_->pipelines().require(programs);
    Executable executable = lower(*gpu_, plan, spec_.bias, up, down);
    executable.description = fmt::format("{}up: {}; down: {}", spec_.kernel == Kernel::unfused ? "unfused; " : "",
                                         describe(up), describe(down));
    const NumberFormat floats = uses_matrices(up) || uses_matrices(down) ? shape_.up.format() : NumberFormat::f32;
    executable.arithmetic = has_row_scales(spec_.precision) ? name_of(spec_.precision) : name_of(floats);
    return executable;
  }

  std::unique_ptr<Work> submission(std::int64_t /*period*/, std::function<void(std::int64_t)> enqueue) override {
    Case padded = spec_;
    padded.d = shape_.up.inputs;
    padded.hidden = shape_.up.outputs;
    padded.batch = round_up(spec_.batch, constraints({}).token_multiple);
    return std::make_unique<RecordedWork>(*gpu_, static_cast<double>(flop_count(padded)), std::move(enqueue));
  }

 private:
  Gpu* gpu_;
  Case spec_;
  Capabilities capabilities_;
  BlockShape shape_;
  std::vector<Program> up_;  // candidates
  std::vector<Program> down_;
  bool has_driver_order_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(Gpu& gpu, const Case& spec) { return std::make_unique<VulkanEngine>(gpu, spec); }

}  // namespace ffnbench::vulkan
