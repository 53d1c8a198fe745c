#include "backend/training_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "backend/backend.h"
#include "ffn/cost.h"
#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kAlignment = 128;  // elements; libraries want a matrix to start at a multiple of 256 bytes

Region transposed(Region region) {
  region.transposed = true;
  return region;
}

Region columns_of(Region region, std::int64_t first, std::int64_t count) {
  region.offset += first;
  region.columns = count;
  return region;
}

std::int64_t stride_of(std::int64_t width, const Padding& padding) {
  constexpr std::int64_t kCollidingWidths = 1024;
  return width + (padding.staggers_rows && width % kCollidingWidths == 0 ? padding.width_multiple : 0);
}

// The weights and the bias of one product.
struct Branch {
  Gradient weights;
  Gradient bias;
  Region out;
};

}  // namespace

TrainingPlan::TrainingPlan(const Case& spec, const Padding& padding)
    : spec_(spec),
      d_(round_up(spec.d, padding.width_multiple)),
      hidden_(round_up(spec.hidden, padding.width_multiple)),
      up_stride_(stride_of(d_, padding)),
      down_stride_(stride_of(hidden_, padding)) {
  if (is_quantised(traits_of(spec.precision).weights)) {
    throw Unsupported(
        fmt::format("{} is a format for inference; train in f32, tf32, f16 or bf16", name_of(spec.precision)));
  }
  const Region last = parameter(spec.bias ? Gradient::db_down : Gradient::dw_down);
  elements_[Tensor::parameters] = elements_[Tensor::gradients] =
      round_up(last.offset + last.rows * last.stride, kAlignment);
  elements_[Tensor::ones] = spec.bias ? round_up(spec.batch, padding.width_multiple) : 0;
  const Region x = tokens(Tensor::x, d_);
  const Region dy = tokens(Tensor::dy, d_);
  const Region dx = tokens(Tensor::dx, d_);
  const Region hidden = tokens(Tensor::hidden, hidden_);
  const Region delta = tokens(Tensor::delta, hidden_);

  // Fused, gate and up are one product, and one step lies between it and the next in each direction.
  const bool is_split = spec.block.gated && spec.kernel == Kernel::unfused;
  const bool merged = spec.block.gated && !is_split;
  const std::int64_t span = round_up(spec.batch * hidden_, kAlignment);
  const Region saved = tokens(Tensor::saved, merged ? 2 * hidden_ : hidden_);
  const Region in = columns_of(saved, 0, hidden_);
  const Region value = is_split ? tokens(Tensor::saved, hidden_, span)
                       : merged ? columns_of(saved, hidden_, hidden_)
                                : Region();
  const Region activated = is_split ? tokens(Tensor::saved, hidden_, 2 * span) : Region();
  std::vector<Branch> branches;
  if (spec.block.gated) branches.push_back({Gradient::dw_gate, Gradient::db_gate, saved});
  if (!merged) branches.push_back({Gradient::dw_up, Gradient::db_up, is_split ? value : saved});
  const Activation activation = spec.block.activation;
  const auto add = [&](auto step) { steps_.emplace_back(std::move(step)); };

  for (const auto& [weights, bias, out] : branches) {
    add(ProductStep{weights == Gradient::dw_gate && !merged ? "gate" : "up", x, transposed(parameter(weights, merged)),
                    out, parameter(bias, merged)});
  }
  if (is_split) add(ActivationStep{activation, activation, in, {}, activated});
  add(ActivationStep{is_split ? Activation::identity : activation, activation, is_split ? activated : in, value,
                     hidden});
  add(ProductStep{"down", hidden, transposed(parameter(Gradient::dw_down)), tokens(Tensor::y, d_),
                  parameter(Gradient::db_down)});

  add(ProductStep{"delta", dy, parameter(Gradient::dw_down), delta});
  add_layer_gradients(dy, hidden, Gradient::dw_down, Gradient::db_down, false);
  add(GradientStep{is_split ? Activation::identity : activation, activation, is_split ? activated : in, value, delta});
  if (is_split) add(GradientStep{activation, activation, in, {}, activated});
  for (const auto& [weights, bias, out] : branches) {
    const bool is_second = weights != branches.front().weights;
    add(ProductStep{is_second ? "dx_up" : "dx", out, parameter(weights, merged), dx, {}, is_second});
    add_layer_gradients(out, x, weights, bias, merged);
  }
}

std::vector<const ProductStep*> TrainingPlan::products() const {
  std::vector<const ProductStep*> products;
  for (const TrainingStep& step : steps_) {
    if (const auto* product = std::get_if<ProductStep>(&step)) products.push_back(product);
  }
  return products;
}

void TrainingPlan::add_layer_gradients(const Region& delta, const Region& in, Gradient weights, Gradient bias,
                                       bool merged) {
  const auto add = [&](Gradient which, const Region& left, const Region& right) {
    Region out = parameter(which, merged);
    out.tensor = Tensor::gradients;
    if (out) steps_.emplace_back(ProductStep{std::string(name_of(which)), left, right, out});
  };
  add(weights, transposed(delta), in);
  add(bias, {Tensor::ones, 0, 1, spec_.batch, elements(Tensor::ones)}, delta);
}

Region TrainingPlan::tokens(Tensor tensor, std::int64_t width, std::int64_t offset) {
  elements_[tensor] = offset + spec_.batch * width;
  return {tensor, offset, spec_.batch, width, width};
}

Region TrainingPlan::parameter(Gradient which, bool merged) const {
  if (!has_gradient(spec_, which)) return {};
  const std::int64_t gates = up_matrices(spec_) - 1;
  const std::int64_t width = merged ? 2 * hidden_ : hidden_;
  const std::int64_t down = (gates + 1) * hidden_ * up_stride_;
  const std::int64_t biases = down + d_ * down_stride_;
  const auto bias = [&](std::int64_t offset, std::int64_t count) {
    return Region{Tensor::parameters, biases + offset, 1, count, count};
  };
  switch (which) {
    case Gradient::dw_gate: return {Tensor::parameters, 0, width, d_, up_stride_};
    case Gradient::dw_up: return {Tensor::parameters, gates * hidden_ * up_stride_, hidden_, d_, up_stride_};
    case Gradient::dw_down: return {Tensor::parameters, down, d_, hidden_, down_stride_};
    case Gradient::db_gate: return bias(0, width);
    case Gradient::db_up: return bias(gates * hidden_, hidden_);
    case Gradient::db_down: return bias((gates + 1) * hidden_, d_);
    case Gradient::dx: break;
  }
  return {};
}

void TrainingPlan::write_parameters(const Operands& operands, std::byte* parameters) const {
  const std::int64_t bytes = bytes_of(traits_of(spec_.precision).storage);
  const auto write = [&](const Layer& layer, Gradient weights, Gradient bias) {
    if (!layer.weights) return;
    const Region region = parameter(weights);
#pragma omp parallel for schedule(static)
    for (std::int64_t row = 0; row < region.rows; ++row) {
      layer.weights->copy_padded(row, 0, region.columns, parameters + (region.offset + row * region.stride) * bytes);
    }
    if (layer.bias) std::memcpy(parameters + parameter(bias).offset * bytes, layer.bias->data(), layer.bias->bytes());
  };
  write(operands.gate, Gradient::dw_gate, Gradient::db_gate);
  write(operands.up, Gradient::dw_up, Gradient::db_up);
  write(operands.down, Gradient::dw_down, Gradient::db_down);
}

Gradients TrainingPlan::view(const std::byte* gradients, const std::byte* dx) const {
  const NumberFormat format = traits_of(spec_.precision).storage;
  const auto real = [&](Gradient which, std::int64_t rows, std::int64_t columns) {
    const Region region = parameter(which);
    return region ? MatrixView{format, rows, columns, region.stride, gradients + region.offset * bytes_of(format)}
                  : MatrixView();
  };
  Gradients views;
  views[Gradient::dx] = {format, spec_.batch, spec_.d, d_, dx};
  for (const Gradient which : {Gradient::dw_gate, Gradient::dw_up}) views[which] = real(which, spec_.hidden, spec_.d);
  for (const Gradient which : {Gradient::db_gate, Gradient::db_up}) views[which] = real(which, 1, spec_.hidden);
  views[Gradient::dw_down] = real(Gradient::dw_down, spec_.d, spec_.hidden);
  views[Gradient::db_down] = real(Gradient::db_down, 1, spec_.d);
  return views;
}

}  // namespace ffnbench
