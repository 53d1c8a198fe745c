#include "cpu/projection.h"

#include <fmt/format.h>

#include <limits>

#include "support/enum_name.h"

namespace ffnbench::cpu {
namespace {

using Algorithm = dnnl::algorithm;
using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

constexpr bool kAllowEmpty = true;  // no kernel gives an empty description instead of an exception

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

dnnl::post_ops as_post_ops(const Epilogue& epilogue) {
  dnnl::post_ops post_ops;
  for (const Eltwise& op : eltwise_chain(epilogue)) post_ops.append_eltwise(op.algorithm, op.alpha, op.beta);
  if (epilogue.multiplier) post_ops.append_binary(Algorithm::binary_mul, epilogue.multiplier->get_desc());
  return post_ops;
}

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
  dnnl::primitive_attr attributes;
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);        // whatever ONEDNN_DEFAULT_FPMATH_MODE says
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // so that it is counted and poisoned
  attributes.set_post_ops(post_ops);

  Desc weights({inputs, outputs}, data_type(layer.weights->format()), Tag::any);
  if (packing == Packing::blocked) {
    constexpr std::int64_t kManyTokens = 64;
    weights = describe_product(layer, {{kManyTokens, inputs}, in.get_data_type(), Tag::ab},
                               {{kManyTokens, outputs}, out.get_data_type(), Tag::ab}, {}, Packing::preferred)
                  .weights_desc();
  }
  const Desc bias = layer.bias ? Desc({1, outputs}, dnnl::memory::data_type::f32, Tag::ab) : Desc();
  dnnl::matmul::primitive_desc product(engine(), in, weights, bias, out, attributes, kAllowEmpty);
  require_tuned_kernel(product, fmt::format("{} weights", name_of(layer.weights->format())));
  return product;
}

}  // namespace

Projection::Projection(PackedLayer& layer, const dnnl::memory& in, const dnnl::memory& out, const Epilogue& epilogue,
                       ProjectionOptions options)
    : layer_(&layer) {
  const dnnl::post_ops post_ops = options.fused ? as_post_ops(epilogue) : dnnl::post_ops();
  const auto product = describe_product(layer.layer(), in.get_desc(), out.get_desc(), post_ops, options.packing);
  layer.pack(product.weights_desc());
  scratch_ = HostBuffer(static_cast<std::int64_t>(product.scratchpad_desc().get_size()));
  weights_ = dnnl::memory(product.weights_desc(), engine(), layer.weights(0));

  Step step{dnnl::matmul(product),
            {{DNNL_ARG_SRC, in},
             {DNNL_ARG_WEIGHTS, weights_},
             {DNNL_ARG_DST, out},
             {DNNL_ARG_SCRATCHPAD, dnnl::memory(product.scratchpad_desc(), engine(), scratch_.data())}}};
  if (layer.layer().bias) {
    bias_ = dnnl::memory(product.bias_desc(), engine(), layer.bias(0));
    step.arguments[DNNL_ARG_BIAS] = bias_;
  }
  if (options.fused && epilogue.multiplier) {
    step.arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(post_ops.len() - 1) | DNNL_ARG_SRC_1] = *epilogue.multiplier;
  }
  steps_.push_back(std::move(step));
  if (!options.fused) append_as_steps(steps_, epilogue, out);

  description_ =
      fmt::format("{} {}", product.impl_info_str(), product.weights_desc().get_inner_nblks() > 0 ? "blocked" : "plain");
}

void Projection::run(std::int64_t pass) const {
  weights_.set_data_handle(layer_->weights(pass));
  if (bias_) bias_.set_data_handle(layer_->bias(pass));
  for (const Step& step : steps_) step.run();
}

}  // namespace ffnbench::cpu
