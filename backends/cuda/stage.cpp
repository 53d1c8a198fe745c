#include "cuda/stage.h"

#include <algorithm>

namespace ffnbench::cuda {
namespace {

std::int64_t converted_bytes(const ProjectionShape& shape, bool unpacks) {
  if (shape.in_8_bits()) return shape.tokens * (shape.inputs + bytes_of(NumberFormat::f32));
  return unpacks ? shape.bytes(shape.weight_rows() * shape.inputs) : 0;
}

}  // namespace

Stage::Stage(const Context& context, const Case& spec, const ProjectionShape& shape, Position position,
             DeviceWeights weights)
    : context_(&context),
      batch_(spec.batch),
      shape_(shape),
      position_(position),
      candidates_(candidates_for(shape, spec.kernel, context.card)),
      weights_(std::move(weights)) {}

std::int64_t Stage::most_bytes(const ProjectionShape& shape, std::int64_t batch) {
  const std::int64_t last_slice = batch % shape.tokens;
  const std::int64_t per_row =
      (shape.gated ? shape.bytes(1) : 0) + (shape.in_8_bits() ? sum_bytes(shape.precision) : 0);
  return converted_bytes(shape, has_run_scales(shape.weight_format())) +
         (shape.tokens + last_slice) * shape.weight_rows() * per_row + (last_slice > 0 ? 2 : 1) * kMaxWorkspaceBytes;
}

void Stage::choose(std::size_t option) {
  if (chosen_ == option) return;
  chosen_.reset();
  slices_.clear();
  converted_ = {};
  const Candidate& candidate = candidates_.at(option);
  const bool unpacks = unpacks_first(shape_, candidate);
  weights_.pack(layout_of(candidate), context_->stream.get());
  converted_ = DeviceBuffer(converted_bytes(shape_, unpacks));

  // A product may start beside the kernel that quantises its tokens, but not beside one that writes its weights.
  Position position = position_;
  if (shape_.in_8_bits()) position.has_forerunner = true;
  if (unpacks) position.has_forerunner = false;
  // Whole slices are alike, and share a projection. What is left of the batch has another.
  for (const std::int64_t tokens : {shape_.tokens, batch_ % shape_.tokens}) {
    ProjectionShape slice = shape_;
    slice.tokens = tokens;
    if (unpacks) slice.precision = multiplied_in(slice.precision);
    if (tokens > 0) slices_.push_back(make_projection(*context_, slice, candidate, position, weights_.bias(0)));
  }
  chosen_ = option;
}

void Stage::enqueue(std::int64_t pass, const DeviceBuffer& in, const DeviceBuffer& out) const {
  cudaStream_t stream = context_->stream.get();
  ProjectionData data{weights_.weights(pass), weights_.scales(pass), weights_.bias(pass), nullptr, nullptr, nullptr};
  if (unpacks_first(shape_, candidate())) {
    launch_unpack({shape_, data, context_->card, {}, stream}, converted_.data());
    data.weights = converted_.data();
  }
  for (std::int64_t token = 0; token < batch_; token += shape_.tokens) {
    ProjectionShape slice = shape_;
    slice.tokens = std::min(shape_.tokens, batch_ - token);
    data.in = in.data() + shape_.bytes(token * shape_.inputs);
    if (shape_.in_8_bits()) {
      auto* token_scales = reinterpret_cast<float*>(converted_.data() + shape_.tokens * shape_.inputs);
      launch_quantise({slice, data, context_->card, position_, stream}, converted_.data(), token_scales);
      data.in = converted_.data();
      data.token_scales = token_scales;
    }
    data.out = out.data() + shape_.bytes(token * shape_.outputs);
    (slice.tokens == shape_.tokens ? slices_.front() : slices_.back())->enqueue(data, stream);
  }
}

std::string Stage::description() const {
  return (unpacks_first(shape_, candidate()) ? "unpacked, " : "") + describe(candidate());
}

std::vector<const DeviceBuffer*> Stage::activations() const {
  std::vector<const DeviceBuffer*> buffers;
  buffers.reserve(slices_.size());
  for (const auto& projection : slices_) buffers.push_back(&projection->pre_activations);
  return buffers;
}

std::vector<const DeviceBuffer*> Stage::workspaces() const {
  std::vector<const DeviceBuffer*> buffers = {&converted_};
  for (const auto& projection : slices_) buffers.insert(buffers.end(), {&projection->sums, &projection->workspace});
  return buffers;
}

}  // namespace ffnbench::cuda
