#include "cpu/onednn/projection.h"

#include <fmt/format.h>

#include <limits>

#include "support/enum_name.h"

namespace ffnbench::cpu {
namespace {

using Algorithm = dnnl::algorithm;
using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

struct Eltwise {
  Algorithm algorithm;
  float alpha = 0;
  float beta = 0;
};

std::vector<Eltwise> eltwise_chain(const Epilogue& epilogue) {
  if (epilogue.multiplier) {  // the activation was the gate's
    if (epilogue.activation != Activation::clamped_swiglu) return {};
    return {{Algorithm::eltwise_clip, -kSwigluLimit, kSwigluLimit}, {Algorithm::eltwise_linear, 1, 1}};
  }
  switch (epilogue.activation) {
    case Activation::relu: return {{Algorithm::eltwise_relu}};
    case Activation::relu2: return {{Algorithm::eltwise_relu}, {Algorithm::eltwise_square}};
    case Activation::gelu: return {{Algorithm::eltwise_gelu_erf}};
    case Activation::gelu_tanh: return {{Algorithm::eltwise_gelu_tanh}};
    case Activation::quick_gelu: return {{Algorithm::eltwise_swish, 1.702F}};
    case Activation::silu: return {{Algorithm::eltwise_swish, 1}};
    case Activation::sigmoid: return {{Algorithm::eltwise_logistic}};
    case Activation::clamped_swiglu:
      return {{Algorithm::eltwise_clip, std::numeric_limits<float>::lowest(), kSwigluLimit},
              {Algorithm::eltwise_swish, 1.702F}};
    case Activation::identity: break;
  }
  return {};
}

// A factor for each token is a post-op only in products of three dimensions, so int8 has a first one of size 1.
Desc shaped_for(WeightFormat format, const Desc& matrix) {
  if (!has_row_scales(format) || matrix.is_zero()) return matrix;
  const dnnl::memory::dims dims{1, matrix.get_dims()[0], matrix.get_dims()[1]};
  const bool is_open = matrix.get_format_kind() == dnnl::memory::format_kind::any;
  return is_open ? Desc(dims, matrix.get_data_type(), Tag::any) : matrix.reshape(dims);
}

void append_as_post_ops(dnnl::post_ops& post_ops, const Epilogue& epilogue, WeightFormat format) {
  for (const Eltwise& op : eltwise_chain(epilogue)) post_ops.append_eltwise(op.algorithm, op.alpha, op.beta);
  if (epilogue.multiplier)
    post_ops.append_binary(Algorithm::binary_mul, shaped_for(format, epilogue.multiplier->get_desc()));
}

int post_op_argument(int index) { return DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_SRC_1; }

Desc floats(std::int64_t outputs) { return {{1, outputs}, dnnl::memory::data_type::f32, Tag::ab}; }

void append_as_steps(std::vector<Step>& steps, const Epilogue& epilogue, const dnnl::memory& values) {
  const Desc desc = values.get_desc();
  for (const Eltwise& op : eltwise_chain(epilogue)) {
    const dnnl::eltwise_forward::primitive_desc eltwise(engine(), dnnl::prop_kind::forward_inference, op.algorithm,
                                                        desc, desc, op.alpha, op.beta, {}, kAllowEmpty);
    require_tuned_kernel(eltwise, name_of(epilogue.activation));
    steps.push_back({dnnl::eltwise_forward(eltwise), {{DNNL_ARG_SRC, values}, {DNNL_ARG_DST, values}}});
  }
  if (epilogue.multiplier) {
    const dnnl::binary::primitive_desc multiply(engine(), Algorithm::binary_mul, desc, desc, desc, {}, kAllowEmpty);
    require_tuned_kernel(multiply, "the gate");
    steps.push_back({dnnl::binary(multiply),
                     {{DNNL_ARG_SRC_0, values}, {DNNL_ARG_SRC_1, *epilogue.multiplier}, {DNNL_ARG_DST, values}}});
  }
}

dnnl::matmul::primitive_desc describe_product(const Layer& layer, const Desc& in, const Desc& out,
                                              const dnnl::post_ops& post_ops, Packing packing) {
  const std::int64_t inputs = in.get_dims()[1];
  const std::int64_t outputs = out.get_dims()[1];
  dnnl::primitive_attr attributes = strict_attributes(post_ops);
  const WeightFormat format = layer.weights->format();
  if (has_row_scales(format)) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 0b100);
  if (has_run_scales(format)) {
    attributes.set_scales(DNNL_ARG_WEIGHTS, 0b11, {kRunLength, 1});
    // This is how it is told to widen integer weights to the activations' format.
    const bool in_bf16 = in.get_data_type() == dnnl::memory::data_type::bf16;
    attributes.set_fpmath_mode(in_bf16 ? dnnl::fpmath_mode::bf16 : dnnl::fpmath_mode::strict, true);
  }

  // It has no blocked layout for 4 bits.
  Desc weights({inputs, outputs}, data_type(format), format == WeightFormat::q4_0 ? Tag::ab : Tag::any);
  if (packing == Packing::blocked) {
    constexpr std::int64_t kManyTokens = 64;
    weights = describe_product(layer, {{kManyTokens, inputs}, in.get_data_type(), Tag::ab},
                               {{kManyTokens, outputs}, out.get_data_type(), Tag::ab}, {}, Packing::preferred)
                  .weights_desc();
  }
  const Desc bias = layer.bias || has_row_scales(format) ? floats(outputs) : Desc();
  dnnl::matmul::primitive_desc product(engine(), shaped_for(format, in), shaped_for(format, weights),
                                       shaped_for(format, bias), shaped_for(format, out), attributes, kAllowEmpty);
  require_tuned_kernel(product, fmt::format("{} weights", name_of(format)));
  return product;
}

}  // namespace

// In int8 the product's own bias cancels the activations' offset. The tokens' scales and the real bias follow it.
Projection::Projection(LayerCopies& layer, const Input& in, const dnnl::memory& out, const Epilogue& epilogue,
                       Packing packing, bool fused)
    : layer_(&layer) {
  const std::int64_t inputs = in.values.get_desc().get_dims()[1];
  const std::int64_t outputs = out.get_desc().get_dims()[1];
  const WeightFormat format = layer.weights().format();
  const bool in_int8 = has_row_scales(format);
  dnnl::post_ops post_ops;
  if (in_int8) post_ops.append_binary(Algorithm::binary_mul, shaped_for(format, in.token_scales.get_desc()));
  if (in_int8 && layer.layer().bias) post_ops.append_binary(Algorithm::binary_add, shaped_for(format, floats(outputs)));
  if (fused) append_as_post_ops(post_ops, epilogue, format);
  const auto product = describe_product(layer.layer(), in.values.get_desc(), out.get_desc(), post_ops, packing);
  const PackedLayer places = pack_layer(layer, product.weights_desc().reshape({inputs, outputs}));
  scratch_ = HostBuffer(static_cast<std::int64_t>(product.scratchpad_desc().get_size()));

  Step step{dnnl::matmul(product),
            {{DNNL_ARG_SRC, in.values},
             {DNNL_ARG_DST, out},
             {DNNL_ARG_SCRATCHPAD, dnnl::memory(product.scratchpad_desc(), engine(), scratch_.data())}}};
  const auto from_copy = [&](int argument, const Desc& desc, std::int64_t offset) {
    step.arguments[argument] = in_copy_.emplace_back(dnnl::memory(desc, engine(), nullptr), offset).first;
  };
  from_copy(DNNL_ARG_WEIGHTS, product.weights_desc(), 0);
  if (layer.layer().bias) from_copy(in_int8 ? post_op_argument(1) : DNNL_ARG_BIAS, floats(outputs), places.bias);
  if (in_int8) {
    from_copy(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, floats(outputs), places.scales);
    from_copy(DNNL_ARG_BIAS, floats(outputs), places.offsets);
    step.arguments[post_op_argument(0)] = in.token_scales;
  } else if (has_run_scales(format)) {
    from_copy(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS,
              {{inputs / kRunLength, outputs}, dnnl::memory::data_type::f32, Tag::ab}, places.scales);
  }
  if (fused && epilogue.multiplier) step.arguments[post_op_argument(post_ops.len() - 1)] = *epilogue.multiplier;
  steps_.push_back(std::move(step));
  if (!fused) append_as_steps(steps_, epilogue, out);

  description_ =
      fmt::format("{} {}", product.impl_info_str(), product.weights_desc().get_inner_nblks() > 0 ? "blocked" : "plain");
}

void Projection::run(std::int64_t pass) const {
  for (const auto& [argument, offset] : in_copy_) argument.set_data_handle(layer_->for_pass(pass) + offset);
  for (const Step& step : steps_) step.run();
}

}  // namespace ffnbench::cpu
