#include "cuda/training_block.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "backend/training_plan.h"
#include "cuda/graph_replay.h"
#include "cuda/kernels/kernels.h"
#include "support/enum_name.h"

namespace ffnbench::cuda {
namespace {

// Passes take turns on the inputs, and on the copies of the parameters with their gradients.
std::int64_t count_of(Tensor tensor, std::int64_t weight_copies) {
  if (tensor == Tensor::parameters || tensor == Tensor::gradients) return weight_copies;
  return tensor == Tensor::x || tensor == Tensor::dy ? kInputCount : 1;
}

bool is_written(Tensor tensor) {
  return tensor != Tensor::x && tensor != Tensor::dy && tensor != Tensor::ones && tensor != Tensor::parameters;
}

std::int64_t bytes_of_one(const TrainingPlan& plan, const Case& spec, Tensor tensor) {
  return round_up(plan.elements(tensor) * bytes_of(traits_of(spec.precision).storage), kAlignment);
}

MatrixLayout layout_of(const Region& region) { return {region.rows, region.columns, region.stride, region.transposed}; }

class TrainingBlock : public Block {
 public:
  TrainingBlock(const Context& context, const Case& spec, const Operands& operands, std::int64_t copies)
      : context_(&context), spec_(spec), plan_(spec, {width_multiple(spec.precision)}), copies_(copies) {
    for (const Tensor tensor : magic_enum::enum_values<Tensor>()) {
      buffers_[tensor] = DeviceBuffer(count_of(tensor, copies) * size_of(tensor));
      buffers_[tensor].fill(0, stream());
    }
    for (int input = 0; input < kInputCount; ++input) {
      for (const auto& [tensor, source] :
           {std::pair{Tensor::x, &operands.inputs}, {Tensor::dy, &operands.output_gradients}}) {
        copy_rows(start_of(tensor, input), bytes(plan_.padded_d()), (*source)[input]->data(), bytes(spec.d),
                  bytes(spec.d), spec.batch, stream());
      }
    }
    Matrix ones(format(), 1, plan_.elements(Tensor::ones));
    ones.write(0, std::vector<float>(ones.size(), 1));
    if (spec.bias) copy_bytes(start_of(Tensor::ones, 0), ones.data(), ones.bytes(), stream());

    mirror_ = HostBuffer(size_of(Tensor::gradients) + size_of(Tensor::dx));
    plan_.write_parameters(operands, mirror_.data());
    copy_bytes(start_of(Tensor::parameters, 0), mirror_.data(), size_of(Tensor::parameters), stream());
    buffers_[Tensor::parameters].replicate(size_of(Tensor::parameters), stream());
  }

  void choose(const Choice& choice) override {
    replay_.reset();
    products_.clear();
    std::int64_t workspace_bytes = 0;
    for (const ProductStep* step : plan_.products()) {
      const ProductShape shape{spec_.precision,      layout_of(step->left), layout_of(step->right),
                               layout_of(step->out), Activation::identity,  step->accumulates};
      const int suggestion = static_cast<int>(choice.at(products_.size()));
      const auto added =
          products_.try_emplace(step->name, context_->library.get(), shape, suggestion, address(step->bias, 0));
      workspace_bytes = std::max(workspace_bytes, added.first->second.workspace_bytes());
    }
    workspace_ = {};  // first, so that the two never exist together
    workspace_ = DeviceBuffer(workspace_bytes);
    choice_ = choice;
    replay_ = std::make_unique<GraphReplay>(*context_, std::lcm<std::int64_t>(copies_, kInputCount),
                                            [this](std::int64_t pass) {
                                              for (const TrainingStep& step : plan_.steps())
                                                std::visit([&](const auto& each) { enqueue(each, pass); }, step);
                                            });
  }

  Timing run(std::int64_t first, std::int64_t count) override {
    last_pass_ = first + count - 1;
    return replay_->run(first, count);
  }

  void poison() override {
    for (const auto& [tensor, buffer] : buffers_) {
      if (is_written(tensor)) buffer.fill(kPoison, stream());
    }
    workspace_.fill(kPoison, stream());
  }

  Matrix read() override {
    Matrix y(format(), spec_.batch, spec_.d);
    copy_rows(y.data(), bytes(spec_.d), start_of(Tensor::y, 0), bytes(plan_.padded_d()), bytes(spec_.d), spec_.batch,
              stream());
    return y;
  }

  Gradients gradients() override {
    std::byte* dx = mirror_.data() + size_of(Tensor::gradients);
    copy_bytes(mirror_.data(), start_of(Tensor::gradients, last_pass_), size_of(Tensor::gradients), stream());
    copy_bytes(dx, start_of(Tensor::dx, 0), size_of(Tensor::dx), stream());
    return plan_.view(mirror_.data(), dx);
  }

  BlockInfo info() const override {
    std::vector<std::string> picks;
    bool uses_tf32 = false;
    for (const ProductStep* step : plan_.products()) {
      picks.push_back(fmt::format("{} #{}", step->name, choice_.at(picks.size()) + 1));
      uses_tf32 |= format() == NumberFormat::f32 && products_.at(step->name).uses_tf32();
    }
    BlockInfo info{.implementation = fmt::format("cuBLASLt{}: {}", spec_.kernel == Kernel::unfused ? " unfused" : "",
                                                 fmt::join(picks, ", ")),
                   .arithmetic = std::string(uses_tf32 ? name_of(Precision::tf32) : name_of(format())),
                   .weight_bytes = size_of(Tensor::parameters),
                   .workspace_bytes = size_of(Tensor::gradients) + size_of(Tensor::ones) + workspace_.size()};
    for (const Tensor tensor :
         {Tensor::x, Tensor::dy, Tensor::saved, Tensor::hidden, Tensor::delta, Tensor::y, Tensor::dx}) {
      info.activation_bytes += size_of(tensor);
    }
    return info;
  }

 private:
  cudaStream_t stream() const { return context_->stream.get(); }
  NumberFormat format() const { return traits_of(spec_.precision).storage; }
  std::int64_t bytes(std::int64_t elements) const { return elements * bytes_of(format()); }
  std::int64_t size_of(Tensor tensor) const { return bytes_of_one(plan_, spec_, tensor); }

  std::byte* start_of(Tensor tensor, std::int64_t pass) const {
    return buffers_.at(tensor).data() + pass % count_of(tensor, copies_) * size_of(tensor);
  }

  std::byte* address(const Region& region, std::int64_t pass, std::int64_t row = 0) const {
    return region ? start_of(region.tensor, pass) + bytes(region.offset + row * region.stride) : nullptr;
  }

  void enqueue(const ProductStep& step, std::int64_t pass) const {
    products_.at(step.name).enqueue(address(step.left, pass), address(step.right, pass), address(step.bias, pass),
                                    address(step.out, pass), workspace_, stream());
  }

  // Our kernels count elements in 32 bits, so a batch past that goes in slices.
  void in_slices(const auto& step, const Region& third, std::int64_t pass,
                 void (*launch)(const Elementwise&, cudaStream_t)) const {
    const Region& in = step.in;
    const std::int64_t at_once = std::max<std::int64_t>(kMostElements / in.columns, 1);
    for (std::int64_t token = 0; token < in.rows; token += at_once) {
      launch({spec_.precision,
              step.activation,
              step.gate,
              std::min(at_once, in.rows - token),
              in.columns,
              in.stride,
              {address(in, pass, token)},
              {address(step.value, pass, token)},
              nullptr,
              address(third, pass, token)},
             stream());
    }
  }

  void enqueue(const ActivationStep& step, std::int64_t pass) const {
    in_slices(step, step.out, pass, launch_elementwise);
  }
  void enqueue(const GradientStep& step, std::int64_t pass) const {
    in_slices(step, step.delta, pass, launch_gradients);
  }

  const Context* context_;
  Case spec_;
  TrainingPlan plan_;
  std::int64_t copies_;
  std::map<Tensor, DeviceBuffer> buffers_;
  HostBuffer mirror_;  // [gradients | dx]
  Choice choice_;
  std::map<std::string, LibraryProduct> products_;
  DeviceBuffer workspace_;
  std::unique_ptr<GraphReplay> replay_;
  std::int64_t last_pass_ = 0;
};

}  // namespace

Offer offer_training(const Case& spec) {
  const TrainingPlan plan(spec, {width_multiple(spec.precision)});
  block_shape(spec);  // which refuses widths past our kernels' indices
  Offer offer{.other_bytes = kMaxWorkspaceBytes};
  for (const ProductStep* step : plan.products()) {
    Knob& knob = offer.knobs.emplace_back(Knob{step->name, {}});
    for (int rank = 0; rank < kLibrarySuggestions; ++rank) knob.options.push_back(describe(LibraryKernel{true, rank}));
  }
  for (const Tensor tensor : magic_enum::enum_values<Tensor>()) {
    const std::int64_t size = bytes_of_one(plan, spec, tensor);
    offer.other_bytes += count_of(tensor, 0) * size;
    if (count_of(tensor, 0) == 0) offer.bytes_per_copy += size;
  }
  offer.host_bytes = bytes_of_one(plan, spec, Tensor::gradients) + bytes_of_one(plan, spec, Tensor::dx);
  return offer;
}

std::unique_ptr<Block> make_training_block(const Context& context, const Case& spec, const Operands& operands,
                                           std::int64_t weight_copies) {
  return std::make_unique<TrainingBlock>(context, spec, operands, weight_copies);
}

}  // namespace ffnbench::cuda
