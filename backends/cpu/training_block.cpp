#include "cpu/training_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "backend/training_plan.h"
#include "cpu/allowed_kernels.h"
#include "cpu/highway/rows/row_products.h"
#include "cpu/host_clock.h"
#include "cpu/onednn/library.h"
#include "cpu/onednn/library_products.h"
#include "cpu/thread_pool.h"
#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

enum class Candidate { library, ours };

// oneDNN is no rival to ours where it would need the copies in f32.
std::vector<Candidate> candidates_for(const Case& spec) {
  if (spec.kernel == Kernel::library) return {Candidate::library};
  if (!has_arithmetic(traits_of(spec.precision).storage)) return {Candidate::ours};
  return {Candidate::ours, Candidate::library};
}

// Where oneDNN cannot multiply the stored format, its steps run on copies in f32, which each pass makes.
NumberFormat working_format(const Case& spec) {
  const NumberFormat stored = traits_of(spec.precision).storage;
  return spec.kernel == Kernel::library && !has_arithmetic(stored) ? NumberFormat::f32 : stored;
}

// `library` shows what oneDNN makes of the widths as they are.
Padding padding_for(const Case& spec) { return spec.kernel == Kernel::library ? Padding() : kTrainingPadding; }

// The tensors that the steps have of their own. The copy of the parameters in f32 turns into their gradients.
std::vector<Tensor> own_tensors(bool widens) {
  std::vector<Tensor> tensors = {Tensor::ones, Tensor::saved, Tensor::hidden, Tensor::delta};
  if (widens) tensors.insert(tensors.end(), {Tensor::x, Tensor::dy, Tensor::y, Tensor::dx, Tensor::parameters});
  return tensors;
}

class TrainingBlock : public Block {
 public:
  TrainingBlock(const Case& spec, const Operands& operands, std::int64_t copies)
      : spec_(spec),
        plan_(spec, padding_for(spec)),
        stored_(traits_of(spec.precision).storage),
        format_(working_format(spec)),
        kernels_(training_kernels(format_)),
        parameters_(stored_, copies, plan_.elements(Tensor::parameters)),
        gradients_(stored_, copies, plan_.elements(Tensor::gradients)),
        x_(stored_, kInputCount, plan_.elements(Tensor::x)),
        dy_(stored_, kInputCount, plan_.elements(Tensor::dy)),
        y_(stored_, spec.batch, plan_.padded_d()),
        dx_(stored_, spec.batch, plan_.padded_d()) {
    for (int input = 0; input < kInputCount; ++input) {
      copy_tokens(x_.row(input), plan_.padded_d(), operands.inputs[input]->data(), spec.d);
      copy_tokens(dy_.row(input), plan_.padded_d(), operands.output_gradients[input]->data(), spec.d);
    }
    place_pages();
    plan_.write_parameters(operands, parameters_.data());
    for (std::int64_t copy = 1; copy < copies; ++copy)
      parallel_copy(parameters_.row(copy), parameters_.data(), copy_bytes());
    for (const Tensor tensor : own_tensors(widens())) own_.try_emplace(tensor, format_, 1, plan_.elements(tensor));
    own_.at(Tensor::ones).write(0, std::vector<float>(plan_.elements(Tensor::ones), 1));
  }

  void choose(const Choice& choice) override {
    steps_.clear();
    const bool is_ours = candidates_for(spec_).at(choice.at(0)) == Candidate::ours;
    products_ = is_ours ? row_products(plan_, spec_) : library_products(plan_, format_);
    if (!is_ours) products_.description += fmt::format("; Highway {}", kernels_.target);
    scratch_ = HostBuffer(products_.scratch_bytes);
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

  Matrix read() override {
    Matrix y(stored_, spec_.batch, spec_.d);
    copy_tokens(y.data(), spec_.d, y_.data(), plan_.padded_d());
    return y;
  }

  Gradients gradients() override { return plan_.view(stored(Tensor::gradients), dx_.data()); }

  BlockInfo info() const override {
    const char* fusion = spec_.kernel == Kernel::unfused ? "unfused" : "fused";
    BlockInfo info{.implementation = fmt::format("{} {}", products_.description, fusion),
                   .arithmetic = products_.arithmetic,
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

  // Threads share out each matrix, and so touch it first in the same way: a page lands on its first writer's NUMA node.
  void place_pages() {
    for (const ProductStep* step : plan_.products()) {
      if (step->out.tensor != Tensor::gradients) continue;
      const std::int64_t start = step->out.offset * bytes_of(stored_);
      const std::int64_t bytes = step->out.rows * step->out.stride * bytes_of(stored_);
      for (std::int64_t copy = 0; copy < parameters_.rows(); ++copy) {
        for (Matrix* tensor : {&parameters_, &gradients_})
          parallel_fill(tensor->row(copy) + start, std::byte{0}, bytes);
      }
    }
  }

  void copy_tokens(std::byte* to, std::int64_t to_width, const std::byte* from, std::int64_t from_width) const {
    const std::int64_t bytes = bytes_of(stored_);
#pragma omp parallel for schedule(static)
    for (std::int64_t token = 0; token < spec_.batch; ++token) {
      std::memcpy(to + token * to_width * bytes, from + token * from_width * bytes, spec_.d * bytes);
    }
  }

  // What this pass takes and gives, in the stored format.
  std::byte* stored(Tensor tensor) {
    switch (tensor) {
      case Tensor::x: return x_.row(pass_ % kInputCount);
      case Tensor::dy: return dy_.row(pass_ % kInputCount);
      case Tensor::parameters: return parameters_.row(pass_ % parameters_.rows());
      case Tensor::gradients: return gradients_.row(pass_ % gradients_.rows());
      default: return (tensor == Tensor::y ? y_ : dx_).data();
    }
  }

  std::byte* address(const Region& region) {
    const auto found = own_.find(region.tensor == Tensor::gradients ? Tensor::parameters : region.tensor);
    std::byte* start = found != own_.end() ? found->second.data() : stored(region.tensor);
    return region ? start + region.offset * bytes_of(format_) : nullptr;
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

  void add(const ProductStep& step) {
    const auto found = products_.runs.find(&step);
    if (found == products_.runs.end()) return;
    const Locate locate = [this](const Region& region) { return address(region); };
    steps_.emplace_back([this, locate, &run = found->second] { run(locate, scratch_.data()); });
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

  Case spec_;
  TrainingPlan plan_;
  NumberFormat stored_;
  NumberFormat format_;
  Kernels kernels_;
  Matrix parameters_;  // a row for each copy
  Matrix gradients_;
  Matrix x_;  // a row for each input
  Matrix dy_;
  Matrix y_;
  Matrix dx_;
  TrainingProducts products_;
  std::map<Tensor, Matrix> own_;
  HostBuffer scratch_;
  std::vector<std::function<void()>> steps_;
  std::int64_t pass_ = 0;
};

}  // namespace

Offer offer_training(const Case& spec) {
  const TrainingPlan plan(spec, padding_for(spec));
  const NumberFormat stored = traits_of(spec.precision).storage;
  const NumberFormat format = working_format(spec);
  training_kernels(format);  // or it is unsupported
  std::int64_t scratch_bytes = spec.threads.value_or(1) * kScratchPerThread;
  if (spec.kernel != Kernel::library) scratch_bytes = std::max(scratch_bytes, row_products(plan, spec).scratch_bytes);
  std::int64_t bytes = 2 * plan.elements(Tensor::y) * (kInputCount + 1) * bytes_of(stored) + scratch_bytes;
  for (const Tensor tensor : own_tensors(format != stored)) bytes += plan.elements(tensor) * bytes_of(format);
  Knob knob{"products", {}};
  for (const Candidate candidate : candidates_for(spec))
    knob.options.emplace_back(candidate == Candidate::ours ? "Highway" : "oneDNN");
  return {.knobs = {knob},
          .bytes_per_copy = 2 * plan.elements(Tensor::parameters) * bytes_of(stored),
          .other_bytes = bytes};
}

std::unique_ptr<Block> make_training_block(const Case& spec, const Operands& operands, std::int64_t weight_copies) {
  return std::make_unique<TrainingBlock>(spec, operands, weight_copies);
}

}  // namespace ffnbench::cpu
