#include "vulkan/vulkan_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ffn/cost.h"
#include "support/enum_name.h"
#include "support/integers.h"
#include "vulkan/block_plan.h"
#include "vulkan/candidates.h"
#include "vulkan/helper_programs.h"
#include "vulkan/projection.h"
#include "vulkan/recorded_work.h"

namespace ffnbench::vulkan {
namespace {

// The order of tiles comes first, so that on a driver where the faster one is wrong, tuning leaves it at once.
enum Knobs : std::size_t { kOrder, kUp, kDown };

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
  }

  void prepare_candidates() override {
    std::vector<Program> programs = plan_.helpers;
    for (const auto* candidates : {&plan_.up, &plan_.down}) {
      for (const Program& candidate : *candidates) {
        std::ranges::copy(programs_behind(plan_.in_order(candidate, 0)), std::back_inserter(programs));
      }
    }
    gpu_->pipelines().prepare(std::move(programs));
  }

  void choose(const Choice& choice) override {
    const Program up = plan_.in_order(plan_.up.at(choice.at(kUp)), choice.at(kOrder));
    const Program down = plan_.in_order(plan_.down.at(choice.at(kDown)), choice.at(kOrder));
    // Before anything changes, so that a refusal leaves the last choice whole.
    for (const auto& programs : {plan_.helpers, programs_behind(up), programs_behind(down)}) {
      gpu_->pipelines().require(programs);
    }
    for (Projection& projection : projections_) projection.choose(&projection == &projections_.back() ? down : up);
    work_ = std::make_unique<RecordedWork>(*gpu_, plan_.padded_flops(), [this](std::int64_t pass) {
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
    const Tokens x = input_from(slice, slice.x[pass % kInputCount], up.inputs, plan_.spec.d);
    const Buffer& activated = plan_.has_separate_gate() ? slice.gate : slice.hidden;
    projections_.front().record(pass, slice.tokens, x, activated);
    if (plan_.activating) record_elementwise(*gpu_, *plan_.activating, slice.tokens, up.outputs, activated, activated);
    if (plan_.gating) {
      projections_[1].record(pass, slice.tokens, x, slice.hidden);
      record_elementwise(*gpu_, *plan_.gating, slice.tokens, up.outputs, slice.gate, slice.hidden);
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
