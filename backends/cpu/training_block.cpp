#include "cpu/training_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "backend/training_plan.h"
#include "cpu/allowed_kernels.h"
#include "cpu/host_clock.h"
#include "cpu/onednn/library.h"
#include "cpu/thread_pool.h"
#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

// Where the processor cannot multiply the stored format, the steps run on copies in f32, which each pass makes.
NumberFormat working_format(const Case& spec) {
  const NumberFormat stored = traits_of(spec.precision).storage;
  return has_arithmetic(stored) ? stored : NumberFormat::f32;
}

Kernels kernels_in(NumberFormat format) {
  const std::optional<Kernels> kernels = allowed_kernels(weight_format(format));
  if (!kernels) throw Unsupported("training on the CPU needs AVX2");
  return *kernels;
}

// The tensors that the steps have of their own. The copy of the parameters in f32 turns into their gradients.
std::vector<Tensor> own_tensors(bool widens) {
  std::vector<Tensor> tensors = {Tensor::ones, Tensor::saved, Tensor::hidden, Tensor::delta};
  if (widens) tensors.insert(tensors.end(), {Tensor::x, Tensor::dy, Tensor::y, Tensor::dx, Tensor::parameters});
  return tensors;
}

class TrainingBlock : public Block {
 public:
  TrainingBlock(const Case& spec, const Operands& operands, std::int64_t copies)
      : plan_(spec, 1),
        stored_(traits_of(spec.precision).storage),
        format_(working_format(spec)),
        kernels_(kernels_in(format_)),
        operands_(operands),
        parameters_(stored_, copies, plan_.elements(Tensor::parameters)),
        gradients_(stored_, copies, plan_.elements(Tensor::gradients)),
        y_(stored_, spec.batch, spec.d),
        dx_(stored_, spec.batch, spec.d),
        is_fused_(spec.kernel != Kernel::unfused) {
    plan_.write_parameters(operands, parameters_.data());
    for (std::int64_t copy = 1; copy < copies; ++copy)
      parallel_copy(parameters_.row(copy), parameters_.data(), copy_bytes());
    for (const Tensor tensor : own_tensors(widens())) own_.try_emplace(tensor, format_, 1, plan_.elements(tensor));
    own_.at(Tensor::ones).write(0, std::vector<float>(plan_.elements(Tensor::ones), 1));
  }

  void choose(const Choice& /*choice*/) override {
    steps_.clear();
    for (const TrainingStep& step : plan_.steps()) std::visit([this](const auto& each) { add(each); }, step);
  }

  Timing run(std::int64_t first, std::int64_t count) override {
    return time_passes(first, count, [this](std::int64_t pass) {
      pass_ = pass;
      if (widens()) convert({Tensor::x, Tensor::dy, Tensor::parameters}, true);
      for (const auto& step : steps_) step();
      if (widens()) convert({Tensor::y, Tensor::dx, Tensor::gradients}, false);
    });
  }

  void poison() override {
    for (Matrix* matrix : {&gradients_, &y_, &dx_}) parallel_fill(matrix->data(), kPoison, matrix->bytes());
    for (auto& [tensor, matrix] : own_) {
      if (tensor != Tensor::ones) parallel_fill(matrix.data(), kPoison, matrix.bytes());
    }
    parallel_fill(scratch_.data(), kPoison, scratch_.size());
  }

  Matrix read() override { return parallel_copy(y_); }
  Gradients gradients() override { return plan_.view(stored(Tensor::gradients), dx_.data()); }

  BlockInfo info() const override {
    BlockInfo info{.implementation = fmt::format("oneDNN {}; Highway {} {}", product_kernel_, kernels_.target,
                                                 is_fused_ ? "fused" : "unfused"),
                   .arithmetic = std::string(name_of(format_)),
                   .weight_bytes = copy_bytes(),
                   .activation_bytes = 4 * y_.bytes(),
                   .workspace_bytes = copy_bytes() + scratch_.size()};
    for (const auto& [tensor, matrix] : own_) {
      const bool is_activation = tensor == Tensor::saved || tensor == Tensor::hidden || tensor == Tensor::delta;
      (is_activation ? info.activation_bytes : info.workspace_bytes) += matrix.bytes();
    }
    return info;
  }

 private:
  bool widens() const { return format_ != stored_; }
  std::int64_t copy_bytes() const { return parameters_.columns() * bytes_of(stored_); }

  // What this pass takes and gives, in the stored format.
  std::byte* stored(Tensor tensor) {
    switch (tensor) {
      case Tensor::x: return const_cast<std::byte*>(operands_.inputs[pass_ % kInputCount]->data());
      case Tensor::dy: return const_cast<std::byte*>(operands_.output_gradients[pass_ % kInputCount]->data());
      case Tensor::parameters: return parameters_.row(pass_ % parameters_.rows());
      case Tensor::gradients: return gradients_.row(pass_ % gradients_.rows());
      default: return (tensor == Tensor::y ? y_ : dx_).data();
    }
  }

  std::byte* address(const Region& region, std::int64_t row = 0) {
    const auto found = own_.find(region.tensor == Tensor::gradients ? Tensor::parameters : region.tensor);
    std::byte* start = found != own_.end() ? found->second.data() : stored(region.tensor);
    return region ? start + (region.offset + row * region.stride) * bytes_of(format_) : nullptr;
  }

  void convert(std::initializer_list<Tensor> tensors, bool widening) {
    constexpr std::int64_t kChunk = 4096;
#pragma omp parallel
    for (const Tensor tensor : tensors) {
      const std::span wide(reinterpret_cast<float*>(address({.tensor = tensor, .rows = 1})), plan_.elements(tensor));
      std::byte* narrow = stored(tensor);
#pragma omp for schedule(static) nowait
      for (std::int64_t first = 0; first < std::ssize(wide); first += kChunk) {
        const auto part = wide.subspan(first, std::min(kChunk, std::ssize(wide) - first));
        widening ? load_values(stored_, narrow + first * bytes_of(stored_), part)
                 : store_values(stored_, part, narrow + first * bytes_of(stored_));
      }
    }
  }

  dnnl::memory::desc describe(const Region& region) const {
    if (!region) return {};
    if (region.transposed) return {{region.columns, region.rows}, data_type(format_), {1, region.stride}};
    return {{region.rows, region.columns}, data_type(format_), {region.stride, 1}};
  }

  void add(const ProductStep& step) {
    dnnl::post_ops post_ops;
    if (step.accumulates) post_ops.append_sum();
    const dnnl::matmul::primitive_desc product(engine(), describe(step.left), describe(step.right), describe(step.bias),
                                               describe(step.out), strict_attributes(post_ops), kAllowEmpty);
    require_tuned_kernel(product, fmt::format("the product {} in {}", step.name, name_of(format_)));
    if (steps_.empty()) product_kernel_ = product.impl_info_str();
    const auto scratch_bytes = static_cast<std::int64_t>(product.scratchpad_desc().get_size());
    if (scratch_bytes > scratch_.size()) scratch_ = HostBuffer(scratch_bytes);

    std::map<int, Region> regions = {
        {DNNL_ARG_SRC, step.left}, {DNNL_ARG_WEIGHTS, step.right}, {DNNL_ARG_DST, step.out}};
    if (step.bias) regions[DNNL_ARG_BIAS] = step.bias;
    Step call{dnnl::matmul(product), {{DNNL_ARG_SCRATCHPAD, {product.scratchpad_desc(), engine(), nullptr}}}};
    for (const auto& [argument, region] : regions) call.arguments[argument] = {describe(region), engine(), nullptr};
    steps_.emplace_back([this, regions, call] {
      call.arguments.at(DNNL_ARG_SCRATCHPAD).set_data_handle(scratch_.data());
      for (const auto& [argument, region] : regions) call.arguments.at(argument).set_data_handle(address(region));
      call.run();
    });
  }

  // These tensors are the steps' own, and so never move. Threads share out parts of rows, since a batch may be small.
  template <typename Work>
  void add_elementwise(void (*kernel)(const Work&), Activation activation, Activation gate,
                       const std::array<Region, 3>& regions) {
    constexpr std::int64_t kPart = 2048;
    const std::array starts = {address(regions[0]), address(regions[1]), address(regions[2])};
    steps_.emplace_back([=, bytes = bytes_of(format_)] {
      const Region& shape = regions[0];
#pragma omp parallel for schedule(static) collapse(2) if (shape.rows * shape.columns > kPart)
      for (std::int64_t row = 0; row < shape.rows; ++row) {
        for (std::int64_t first = 0; first < shape.columns; first += kPart) {
          const auto at = [&](int i) {
            return regions[i] ? starts[i] + (row * regions[i].stride + first) * bytes : nullptr;
          };
          kernel({activation, gate, at(0), at(1), at(2), std::min(kPart, shape.columns - first)});
        }
      }
    });
  }

  void add(const ActivationStep& step) {
    add_elementwise(kernels_.activate, step.activation, step.gate, {step.in, step.value, step.out});
  }

  void add(const GradientStep& step) {
    add_elementwise(kernels_.differentiate, step.activation, step.gate, {step.in, step.value, step.delta});
  }

  TrainingPlan plan_;
  NumberFormat stored_;
  NumberFormat format_;
  Kernels kernels_;
  Operands operands_;
  Matrix parameters_;  // a row for each copy
  Matrix gradients_;
  Matrix y_;
  Matrix dx_;
  bool is_fused_;
  std::map<Tensor, Matrix> own_;
  HostBuffer scratch_;
  std::vector<std::function<void()>> steps_;
  std::string product_kernel_;
  std::int64_t pass_ = 0;
};

}  // namespace

Offer offer_training(const Case& spec) {
  const TrainingPlan plan(spec, 1);
  const NumberFormat stored = traits_of(spec.precision).storage;
  const NumberFormat format = working_format(spec);
  kernels_in(format);
  std::int64_t bytes = 2 * plan.elements(Tensor::y) * bytes_of(stored) + spec.threads.value_or(1) * kScratchPerThread;
  for (const Tensor tensor : own_tensors(format != stored)) bytes += plan.elements(tensor) * bytes_of(format);
  return {.knobs = {{"kernels", {"oneDNN"}}},
          .bytes_per_copy = 2 * plan.elements(Tensor::parameters) * bytes_of(stored),
          .other_bytes = bytes};
}

std::unique_ptr<Block> make_training_block(const Case& spec, const Operands& operands, std::int64_t weight_copies) {
  return std::make_unique<TrainingBlock>(spec, operands, weight_copies);
}

}  // namespace ffnbench::cpu
