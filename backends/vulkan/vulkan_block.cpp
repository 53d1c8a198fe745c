#include "vulkan/vulkan_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ffn/cost.h"
#include "support/enum_name.h"
#include "support/integers.h"
#include "vulkan/candidates.h"
#include "vulkan/projection.h"
#include "vulkan/recorded_work.h"

namespace ffnbench::vulkan {
namespace {

// The order of tiles comes first, so that on a driver where the faster one is wrong, tuning leaves it at once.
enum Knobs : std::size_t { kOrder, kUp, kDown };

// All that follows from a case and a device, without touching the device.
struct BlockPlan {
  BlockPlan(const Case& given, const Capabilities& capabilities)
      : spec(given),
        shape(block_shape(spec, capabilities)),
        up(candidates_for(shape.up, capabilities)),
        down(candidates_for(shape.down, capabilities)),
        has_driver_order(capabilities.has_driver_order(shape.up.weights)) {}

  bool has_separate_gate() const { return spec.block.gated && !shape.up.gated; }

  bool in_int8() const { return shape.up.weights == WeightFormat::int8; }

  // For the codes and the scale of x, and then of the hidden layer.
  std::int64_t code_bytes_per_token() const { return in_int8() ? widest() + bytes_of(NumberFormat::f32) : 0; }
  std::int64_t widest() const { return std::max(shape.up.inputs, shape.up.outputs); }

  std::int64_t bytes_per_copy() const {
    return (has_separate_gate() ? 2 : 1) * shape.up.outputs * shape.up.bytes_per_output() +
           shape.down.outputs * shape.down.bytes_per_output();
  }

  Program in_order(Program program, std::size_t order) const {
    program.constants.driver_order = can_take_driver_order(program) && has_driver_order && order == 0 ? 1 : 0;
    return program;
  }

  Case spec;
  BlockShape shape;
  std::vector<Program> up;
  std::vector<Program> down;
  bool has_driver_order;
};

// The activations of as many tokens as fit one allocation. Most batches are a single slice.
struct Slice {
  std::int64_t first_token;
  std::int64_t tokens;
  std::array<Buffer, kInputCount> x;
  Buffer gate;  // only if it is a product of its own
  Buffer hidden;
  Buffer y;
  Buffer codes;  // in int8: [codes | scales]
};

class VulkanBlock : public Block {
 public:
  VulkanBlock(Gpu& gpu, const Case& spec, const Operands& operands, std::int64_t copies)
      : gpu_(&gpu), plan_(spec, gpu.capabilities_for(traits_of(spec.precision).weights)) {
    const auto& [up, down] = plan_.shape;
    if (plan_.has_separate_gate()) projections_.emplace_back(gpu, up, std::vector{operands.gate}, copies);
    projections_.emplace_back(gpu, up, up.gated ? std::vector{operands.gate, operands.up} : std::vector{operands.up},
                              copies);
    projections_.emplace_back(gpu, down, std::vector{operands.down}, copies);
    for (std::int64_t first = 0; first < spec.batch; first += up.tokens) {
      add_slice(first, std::min(up.tokens, spec.batch - first), operands);
    }
    std::vector<Program> programs;
    for (const auto* candidates : {&plan_.up, &plan_.down}) {
      for (const Program& program : *candidates) {
        std::ranges::copy(programs_behind(plan_.in_order(program, 0), gpu.capabilities()),
                          std::back_inserter(programs));
      }
    }
    gpu.pipelines().prepare(std::move(programs));
  }

  void choose(const Choice& choice) override {
    for (Projection& projection : projections_) {
      const bool is_down = &projection == &projections_.back();
      projection.choose(
          plan_.in_order(is_down ? plan_.down.at(choice.at(kDown)) : plan_.up.at(choice.at(kUp)), choice.at(kOrder)));
    }
    work_ =
        std::make_unique<RecordedWork>(*gpu_, static_cast<double>(flop_count(plan_.spec)), [this](std::int64_t pass) {
          for (const Slice& slice : slices_) record(pass, slice);
        });
  }

  Timing run(std::int64_t first, std::int64_t count) override { return work_->run(first, count); }

  void poison() override {
    constexpr std::uint32_t kNan = 0xFFFFFFFF;  // in every format
    gpu_->submit([&] {
      for (const Slice& slice : slices_) {
        for (const Buffer* buffer : {&slice.gate, &slice.hidden, &slice.y, &slice.codes}) gpu_->fill(*buffer, kNan);
      }
      for (const Projection& projection : projections_) {
        for (const Buffer* buffer : projection.workspaces()) gpu_->fill(*buffer, kNan);
      }
    });
  }

  Matrix read() override {
    Matrix y(plan_.shape.down.format, plan_.spec.batch, plan_.spec.d);
    for (const Slice& slice : slices_) {
      std::byte* const rows = y.data() + slice.first_token * row_bytes();
      gpu_->download(slice.y, slice.tokens, pitch(), [&](std::byte* staged, std::int64_t first, std::int64_t count) {
        for (std::int64_t i = 0; i < count; ++i) {
          std::memcpy(rows + (first + i) * row_bytes(), staged + i * pitch(), row_bytes());
        }
      });
    }
    return y;
  }

  BlockInfo info() const override {
    const Program& up = projections_.front().program();
    const Program& down = projections_.back().program();
    const NumberFormat arithmetic =
        uses_matrices(up) || uses_matrices(down) ? plan_.shape.up.format : NumberFormat::f32;
    BlockInfo info{.implementation =
                       fmt::format("{}up: {}; down: {}", is_unfused() ? "unfused; " : "", describe(up), describe(down)),
                   .arithmetic = std::string(plan_.in_int8() ? name_of(WeightFormat::int8) : name_of(arithmetic)),
                   .weight_bytes = plan_.bytes_per_copy()};
    for (const Slice& slice : slices_) {
      info.activation_bytes += slice.x.front().size() + slice.gate.size() + slice.hidden.size() + slice.y.size();
      info.workspace_bytes += slice.codes.size();
    }
    for (const Projection& projection : projections_) {
      for (const Buffer* buffer : projection.workspaces()) info.workspace_bytes += buffer->size();
    }
    return info;
  }

 private:
  bool is_unfused() const { return plan_.spec.kernel == Kernel::unfused; }
  std::int64_t row_bytes() const { return plan_.shape.up.bytes(plan_.spec.d); }
  std::int64_t pitch() const { return plan_.shape.up.bytes(plan_.shape.up.inputs); }

  void add_slice(std::int64_t first_token, std::int64_t tokens, const Operands& operands) {
    const ProjectionShape& up = plan_.shape.up;
    const std::int64_t padded = round_up(tokens, up.token_multiple);
    const auto allocate = [&](std::int64_t width) { return gpu_->allocate(up.bytes(padded * width)); };
    const Slice& slice = slices_.emplace_back(Slice{first_token,
                                                    tokens,
                                                    {allocate(up.inputs), allocate(up.inputs)},
                                                    allocate(plan_.has_separate_gate() ? up.outputs : 0),
                                                    allocate(up.outputs),
                                                    allocate(up.inputs),
                                                    gpu_->allocate(padded * plan_.code_bytes_per_token())});
    for (int input = 0; input < kInputCount; ++input) {
      const std::byte* const rows = operands.inputs[input]->data() + first_token * row_bytes();
      gpu_->upload(slice.x[input], padded, pitch(), [&](std::byte* staged, std::int64_t first, std::int64_t count) {
        std::memset(staged, 0, count * pitch());
        for (std::int64_t i = 0; i < std::min(count, tokens - first); ++i) {
          std::memcpy(staged + i * pitch(), rows + (first + i) * row_bytes(), row_bytes());
        }
      });
    }
  }

  // What a product reads of these values: in int8, the codes that this records the making of.
  Tokens input_from(const Slice& slice, const Buffer& values, std::int64_t width, std::int64_t real_width) const {
    if (!plan_.in_int8()) return {values.address()};
    const std::int64_t capacity = slice.codes.size() / plan_.code_bytes_per_token();
    const Tokens codes{slice.codes.address(), slice.codes.address(capacity * plan_.widest())};
    record_quantising(*gpu_, slice.tokens, width, real_width, values, codes);
    return codes;
  }

  void record(std::int64_t pass, const Slice& slice) const {
    const ProjectionShape& up = plan_.shape.up;
    const Activation activation = plan_.spec.block.activation;
    const Tokens x = input_from(slice, slice.x[pass % kInputCount], up.inputs, plan_.spec.d);
    const Buffer& activated = plan_.has_separate_gate() ? slice.gate : slice.hidden;
    projections_.front().record(pass, slice.tokens, x, activated);
    if (is_unfused() && activation != Activation::identity) {
      Elementwise{up.format, activation}.record(*gpu_, slice.tokens, up.outputs, activated, activated);
    }
    if (plan_.has_separate_gate()) {
      projections_[1].record(pass, slice.tokens, x, slice.hidden);
      Elementwise{up.format, activation, true}.record(*gpu_, slice.tokens, up.outputs, slice.gate, slice.hidden);
    }
    projections_.back().record(pass, slice.tokens, input_from(slice, slice.hidden, up.outputs, plan_.spec.hidden),
                               slice.y);
  }

  Gpu* gpu_;
  BlockPlan plan_;
  std::vector<Projection> projections_;  // in the order in which they run
  std::vector<Slice> slices_;
  std::unique_ptr<RecordedWork> work_;
};

Knob make_knob(std::string name, const std::vector<Program>& candidates) {
  Knob knob{std::move(name), {}};
  for (const Program& program : candidates) knob.options.push_back(describe(program));
  return knob;
}

}  // namespace

Offer offer_block(const Case& spec, const Capabilities& capabilities) {
  const BlockPlan plan(spec, capabilities);
  const ProjectionShape& up = plan.shape.up;
  const Knob order = plan.has_driver_order ? Knob{"order", {"driver", "plain"}} : Knob{"order", {"plain"}};
  const std::int64_t up_products = plan.has_separate_gate() ? 2 : 1;
  const std::int64_t per_token =
      up.bytes((kInputCount + 1) * up.inputs + up_products * up.outputs) + plan.code_bytes_per_token();
  const std::int64_t unpacked =
      has_run_scales(up.weights) ? up.bytes((up_matrices(spec) + 1) * up.inputs * up.outputs) : 0;
  return {.knobs = {order, make_knob("up", plan.up), make_knob("down", plan.down)},
          .bytes_per_copy = plan.bytes_per_copy(),
          .other_bytes =
              round_up(spec.batch, up.token_multiple) * per_token + unpacked + (up_products + 1) * kMaxPartialBytes};
}

std::unique_ptr<Block> make_block(Gpu& gpu, const Case& spec, const Operands& operands, std::int64_t weight_copies) {
  return std::make_unique<VulkanBlock>(gpu, spec, operands, weight_copies);
}

}  // namespace ffnbench::vulkan
