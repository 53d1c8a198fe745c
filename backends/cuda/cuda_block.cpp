#include "cuda/cuda_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "cuda/device_weights.h"
#include "cuda/graph_replay.h"
#include "cuda/make_projection.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

// One of a block's two projections, over the whole batch.
class Stage {
 public:
  Stage(const Context& context, const Case& spec, const ProjectionShape& shape, Position position,
        DeviceWeights weights)
      : context_(&context),
        batch_(spec.batch),
        shape_(shape),
        position_(position),
        candidates_(candidates_for(shape, spec.kernel, context.card)),
        weights_(std::move(weights)) {}

  void choose(std::size_t option) {
    if (chosen_ == option) return;
    chosen_.reset();
    slices_.clear();
    const Candidate& candidate = candidates_.at(option);
    weights_.pack(layout_of(candidate), context_->stream.get());
    // Whole slices are alike, and share a projection. What is left of the batch has another.
    for (const std::int64_t tokens : {shape_.tokens, batch_ % shape_.tokens}) {
      ProjectionShape slice = shape_;
      slice.tokens = tokens;
      if (tokens > 0) slices_.push_back(make_projection(*context_, slice, candidate, position_, weights_.bias(0)));
    }
    chosen_ = option;
  }

  void enqueue(std::int64_t pass, const DeviceBuffer& in, const DeviceBuffer& out) const {
    for (std::int64_t token = 0; token < batch_; token += shape_.tokens) {
      const Projection& projection = token + shape_.tokens <= batch_ ? *slices_.front() : *slices_.back();
      projection.enqueue({weights_.weights(pass), weights_.bias(pass), in.data() + shape_.bytes(token * shape_.inputs),
                          out.data() + shape_.bytes(token * shape_.outputs)},
                         context_->stream.get());
    }
  }

  const std::vector<std::unique_ptr<Projection>>& slices() const { return slices_; }
  std::string description() const { return describe(candidates_.at(chosen_.value_or(0))); }

 private:
  const Context* context_;
  std::int64_t batch_;
  ProjectionShape shape_;
  Position position_;
  std::vector<Candidate> candidates_;
  DeviceWeights weights_;
  std::optional<std::size_t> chosen_;
  std::vector<std::unique_ptr<Projection>> slices_;
};

std::int64_t copy_bytes_of(const BlockShape& shape) {
  return DeviceWeights::bytes_per_copy(shape.up) + DeviceWeights::bytes_per_copy(shape.down);
}

class CudaBlock : public Block {
 public:
  CudaBlock(const Context& context, const Case& spec, const Operands& operands, std::int64_t copies)
      : context_(&context),
        stream_(context.stream.get()),
        spec_(spec),
        shape_(block_shape(spec)),
        period_(std::lcm<std::int64_t>(copies, kInputCount)),
        up_(context, spec, shape_.up, Position::first, {shape_.up, operands.gate, operands.up, copies}),
        // In slices, the kernel ahead of one is another slice's, which vouches for nothing before it.
        down_(context, spec, shape_.down, shape_.down.tokens == spec.batch ? Position::second : Position::first,
              {shape_.down, {}, operands.down, copies}),
        hidden_(shape_.up.bytes(spec.batch * shape_.up.outputs)),
        y_(spec.batch * padded_row_bytes()) {
    for (int input = 0; input < kInputCount; ++input) {
      x_[input] = DeviceBuffer(y_.size());
      x_[input].fill(0, stream_);
      copy_rows(x_[input].data(), padded_row_bytes(), operands.inputs[input]->data(), row_bytes(), row_bytes(),
                spec.batch, stream_);
    }
  }

  void choose(const Choice& choice) override {
    replay_.reset();
    up_.choose(choice.at(0));
    down_.choose(choice.at(1));
    replay_ = std::make_unique<GraphReplay>(*context_, period_, [this](std::int64_t pass) {
      up_.enqueue(pass, x_[pass % kInputCount], hidden_);
      down_.enqueue(pass, hidden_, y_);
    });
  }

  Timing run(std::int64_t first, std::int64_t count) override { return replay_->run(first, count); }

  void poison() override {
    constexpr int kNan = 0xFF;  // all ones is a NaN in every format
    hidden_.fill(kNan, stream_);
    y_.fill(kNan, stream_);
    for_each_projection([&](const Projection& projection) {
      projection.pre_activations.fill(kNan, stream_);
      projection.workspace.fill(kNan, stream_);
    });
  }

  Matrix read() override {
    Matrix y(shape_.down.format(), spec_.batch, spec_.d);
    copy_rows(y.data(), row_bytes(), y_.data(), padded_row_bytes(), row_bytes(), spec_.batch, stream_);
    return y;
  }

  BlockInfo info() const override {
    BlockInfo info{.implementation = fmt::format("up: {}; down: {}", up_.description(), down_.description()),
                   .arithmetic = std::string(name_of(shape_.up.format())),
                   .weight_bytes = copy_bytes_of(shape_),
                   .activation_bytes = x_.front().size() + hidden_.size() + y_.size()};
    for_each_projection([&](const Projection& projection) {
      info.activation_bytes += projection.pre_activations.size();
      info.workspace_bytes += projection.workspace.size();
      if (projection.arithmetic() == Precision::tf32) info.arithmetic = name_of(Precision::tf32);
    });
    return info;
  }

 private:
  std::int64_t row_bytes() const { return shape_.up.bytes(spec_.d); }
  std::int64_t padded_row_bytes() const { return shape_.up.bytes(shape_.up.inputs); }

  void for_each_projection(const std::function<void(const Projection&)>& visit) const {
    for (const Stage* stage : {&up_, &down_}) {
      for (const auto& projection : stage->slices()) visit(*projection);
    }
  }

  const Context* context_;
  cudaStream_t stream_;
  Case spec_;
  BlockShape shape_;
  std::int64_t period_;
  Stage up_;
  Stage down_;
  std::array<DeviceBuffer, kInputCount> x_;
  DeviceBuffer hidden_;
  DeviceBuffer y_;
  std::unique_ptr<GraphReplay> replay_;
};

Knob make_knob(std::string name, const ProjectionShape& shape, Kernel kernel, const Card& card) {
  Knob knob{std::move(name), {}};
  for (const Candidate& candidate : candidates_for(shape, kernel, card)) knob.options.push_back(describe(candidate));
  return knob;
}

}  // namespace

Offer offer_block(const Case& spec, const Card& card) {
  const BlockShape shape = block_shape(spec);
  const std::int64_t last_slice = spec.batch % shape.up.tokens;
  const std::int64_t values = spec.batch * ((kInputCount + 1) * shape.up.inputs + shape.up.outputs) +
                              (spec.block.gated ? (shape.up.tokens + last_slice) * shape.up.weight_rows() : 0);
  return {.knobs = {make_knob("up", shape.up, spec.kernel, card), make_knob("down", shape.down, spec.kernel, card)},
          .bytes_per_copy = copy_bytes_of(shape),
          .other_bytes = shape.up.bytes(values) + (last_slice > 0 ? 4 : 2) * kMaxWorkspaceBytes};
}

std::unique_ptr<Block> make_block(const Context& context, const Case& spec, const Operands& operands,
                                  std::int64_t weight_copies) {
  return std::make_unique<CudaBlock>(context, spec, operands, weight_copies);
}

}  // namespace ffnbench::cuda
