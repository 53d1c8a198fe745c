#include "cuda/cuda_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cuda/graph_replay.h"
#include "cuda/stage.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

std::int64_t bytes_per_copy(const BlockShape& shape) {
  return DeviceWeights::bytes_per_copy(shape.up) + DeviceWeights::bytes_per_copy(shape.down);
}

class CudaBlock : public Block {
 public:
  CudaBlock(const Context& context, const Case& spec, const Operands& operands, std::int64_t copies)
      : context_(&context),
        spec_(spec),
        shape_(block_shape(spec)),
        period_(std::lcm<std::int64_t>(copies, kInputCount)),
        up_(context, spec, shape_.up, {.has_follower = true}, {shape_.up, operands.gate, operands.up, copies}),
        // In slices, the kernel ahead of one is another slice's, which vouches for nothing before it.
        down_(context, spec, shape_.down, {.has_forerunner = shape_.down.tokens == spec.batch},
              {shape_.down, {}, operands.down, copies}),
        hidden_(shape_.up.bytes(spec.batch * shape_.up.outputs)),
        y_(spec.batch * padded_row_bytes()) {
    for (int input = 0; input < kInputCount; ++input) {
      x_[input] = DeviceBuffer(y_.size());
      x_[input].fill(0, stream());
      copy_rows(x_[input].data(), padded_row_bytes(), operands.inputs[input]->data(), row_bytes(), row_bytes(),
                spec.batch, stream());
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
    hidden_.fill(kPoison, stream());
    y_.fill(kPoison, stream());
    for (const Stage* stage : {&up_, &down_}) {
      for (const auto& buffers : {stage->activations(), stage->workspaces()}) {
        for (const DeviceBuffer* buffer : buffers) buffer->fill(kPoison, stream());
      }
    }
  }

  Matrix read() override {
    Matrix y(shape_.down.format(), spec_.batch, spec_.d);
    copy_rows(y.data(), row_bytes(), y_.data(), padded_row_bytes(), row_bytes(), spec_.batch, stream());
    return y;
  }

  BlockInfo info() const override {
    BlockInfo info{.implementation = fmt::format("up: {}; down: {}", up_.description(), down_.description()),
                   // Of f32 and tf32, the one that either product took.
                   .arithmetic = std::string(name_of(std::max(up_.arithmetic(), down_.arithmetic()))),
                   .weight_bytes = bytes_per_copy(shape_),
                   .activation_bytes = x_.front().size() + hidden_.size() + y_.size()};
    for (const Stage* stage : {&up_, &down_}) {
      for (const DeviceBuffer* buffer : stage->activations()) info.activation_bytes += buffer->size();
      for (const DeviceBuffer* buffer : stage->workspaces()) info.workspace_bytes += buffer->size();
    }
    return info;
  }

 private:
  cudaStream_t stream() const { return context_->stream.get(); }
  std::int64_t row_bytes() const { return shape_.up.bytes(spec_.d); }
  std::int64_t padded_row_bytes() const { return shape_.up.bytes(shape_.up.inputs); }

  const Context* context_;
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
  const std::int64_t values = spec.batch * ((kInputCount + 1) * shape.up.inputs + shape.up.outputs);
  return {.knobs = {make_knob("up", shape.up, spec.kernel, card), make_knob("down", shape.down, spec.kernel, card)},
          .bytes_per_copy = bytes_per_copy(shape),
          .other_bytes = shape.up.bytes(values) + Stage::most_bytes(shape.up, spec.batch) +
                         Stage::most_bytes(shape.down, spec.batch)};
}

std::unique_ptr<Block> make_block(const Context& context, const Case& spec, const Operands& operands,
                                  std::int64_t weight_copies) {
  return std::make_unique<CudaBlock>(context, spec, operands, weight_copies);
}

}  // namespace ffnbench::cuda
