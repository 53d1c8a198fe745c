#include "cpu/kernels/onednn/operations.h"

#include <fmt/format.h>

#include <limits>

#include "cpu/packing/onednn_layout.h"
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

// What a gated block does to the up values before the activated gate multiplies them.
std::vector<Eltwise> chain_for_values(Activation gate) {
  if (gate != Activation::clamped_swiglu) return {};
  return {{Algorithm::eltwise_clip, -kSwigluLimit, kSwigluLimit}, {Algorithm::eltwise_linear, 1, 1}};
}

std::vector<Eltwise> chain_for(Activation activation) {
  switch (activation) {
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
Desc shaped_for(Format format, const Desc& matrix) {
  if (!has_row_scales(format) || matrix.is_zero()) return matrix;
  const dnnl::memory::dims dims{1, matrix.get_dims()[0], matrix.get_dims()[1]};
  const bool is_open = matrix.get_format_kind() == dnnl::memory::format_kind::any;
  return is_open ? Desc(dims, matrix.get_data_type(), Tag::any) : matrix.reshape(dims);
}

// Codes of tokens are unsigned; see kCodeOffset.
Desc describe(const Region& region) {
  if (!region) return {};
  const auto type = is_quantised(region.format) ? dnnl::memory::data_type::u8 : data_type(region.format);
  if (region.transposed) return {{region.columns, region.rows}, type, {1, region.stride}};
  return {{region.rows, region.columns}, type, {region.stride, 1}};
}

int post_op_argument(int index) { return DNNL_ARG_ATTR_MULTIPLE_POST_OP(index) | DNNL_ARG_SRC_1; }

Desc floats(std::int64_t outputs) { return {{1, outputs}, dnnl::memory::data_type::f32, Tag::ab}; }

dnnl::matmul::primitive_desc describe_product(Format format, bool has_bias, const Desc& in, const Desc& out,
                                              const dnnl::post_ops& post_ops, Packing packing) {
  const std::int64_t inputs = in.get_dims()[1];
  const std::int64_t outputs = out.get_dims()[1];
  dnnl::primitive_attr attributes = strict_attributes(post_ops);
  if (has_row_scales(format)) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 0b100);
  if (has_block_scales(format)) {
    attributes.set_scales(DNNL_ARG_WEIGHTS, 0b11, {kQuantBlockSize, 1});
    // This is how it is told to widen integer weights to the activations' format.
    const bool in_bf16 = in.get_data_type() == dnnl::memory::data_type::bf16;
    attributes.set_fpmath_mode(in_bf16 ? dnnl::fpmath_mode::bf16 : dnnl::fpmath_mode::strict, true);
  }

  // It has no blocked layout for 4 bits.
  Desc weights({inputs, outputs}, data_type(format), bits_of(format) == 4 ? Tag::ab : Tag::any);
  if (packing == Packing::blocked) {
    constexpr std::int64_t kManyTokens = 64;
    weights = describe_product(format, has_bias, {{kManyTokens, inputs}, in.get_data_type(), Tag::ab},
                               {{kManyTokens, outputs}, out.get_data_type(), Tag::ab}, {}, Packing::preferred)
                  .weights_desc();
  }
  const Desc bias = has_bias || has_row_scales(format) ? floats(outputs) : Desc();
  dnnl::matmul::primitive_desc product(engine(), shaped_for(format, in), shaped_for(format, weights),
                                       shaped_for(format, bias), shaped_for(format, out), attributes, kAllowEmpty);
  require_tuned_kernel(product, fmt::format("{} weights", name_of(format)));
  return product;
}

}  // namespace

// In int8 the product's own bias cancels the activations' offset. The tokens' scales and the real bias follow it.
std::string add_packed_matmul(Executable& executable, const Matmul& op, bool has_bias, Packing packing) {
  const std::int64_t inputs = op.left.columns;
  const std::int64_t outputs = op.out.columns;
  const Format format = op.right.format;
  const bool in_int8 = has_row_scales(format);
  dnnl::post_ops post_ops;
  if (in_int8) post_ops.append_binary(Algorithm::binary_mul, shaped_for(format, describe(op.token_scales)));
  if (in_int8 && has_bias) post_ops.append_binary(Algorithm::binary_add, shaped_for(format, floats(outputs)));
  for (const Eltwise& each : op.activated_gate ? chain_for_values(op.activation) : chain_for(op.activation))
    post_ops.append_eltwise(each.algorithm, each.alpha, each.beta);
  if (op.activated_gate) post_ops.append_binary(Algorithm::binary_mul, shaped_for(format, describe(op.activated_gate)));
  const auto product = describe_product(format, has_bias, describe(op.left), describe(op.out), post_ops, packing);
  const PackedLayer packed = plan_packing(product.weights_desc().reshape({inputs, outputs}), format, has_bias);
  executable.packers[op.right.tensor] = packed.packer;

  Primitive step{dnnl::matmul(product)};
  step.bind(DNNL_ARG_SRC, describe(op.left), op.left);
  step.bind(DNNL_ARG_DST, describe(op.out), op.out);
  step.bind(DNNL_ARG_WEIGHTS, product.weights_desc(), op.right);
  if (has_bias) step.bind(in_int8 ? post_op_argument(1) : DNNL_ARG_BIAS, floats(outputs), op.right, packed.bias);
  if (in_int8) {
    step.bind(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, floats(outputs), op.right, packed.scales);
    step.bind(DNNL_ARG_BIAS, floats(outputs), op.right, packed.offsets);
    step.bind(post_op_argument(0), describe(op.token_scales), op.token_scales);
  } else if (has_block_scales(format)) {
    step.bind(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS,
              {{inputs / kQuantBlockSize, outputs}, dnnl::memory::data_type::f32, Tag::ab}, op.right, packed.scales);
  }
  if (op.activated_gate)
    step.bind(post_op_argument(post_ops.len() - 1), describe(op.activated_gate), op.activated_gate);
  std::move(step).add_to(executable, product.scratchpad_desc());
  return fmt::format("{} {}", product.impl_info_str(),
                     product.weights_desc().get_inner_nblks() > 0 ? "blocked" : "plain");
}

std::string add_plain_matmul(Executable& executable, const Matmul& op) {
  dnnl::post_ops post_ops;
  if (op.accumulates) post_ops.append_sum();
  const dnnl::matmul::primitive_desc product(engine(), describe(op.left), describe(op.right), describe(op.bias),
                                             describe(op.out), strict_attributes(post_ops), kAllowEmpty);
  require_tuned_kernel(product, fmt::format("the product {} in {}", op.name, name_of(op.out.format)));
  Primitive step{dnnl::matmul(product)};
  step.bind(DNNL_ARG_SRC, product.src_desc(), op.left);
  step.bind(DNNL_ARG_WEIGHTS, product.weights_desc(), op.right);
  step.bind(DNNL_ARG_BIAS, product.bias_desc(), op.bias);
  step.bind(DNNL_ARG_DST, product.dst_desc(), op.out);
  std::move(step).add_to(executable, product.scratchpad_desc());
  return product.impl_info_str();
}

// In a forward pass these work in place, and activate or gate but never both.
void add_library_elementwise(Executable& executable, const Elementwise& op) {
  const Desc values = describe(op.out);
  for (const Eltwise& each : op.value ? chain_for_values(op.gate) : chain_for(op.activation)) {
    const dnnl::eltwise_forward::primitive_desc eltwise(engine(), dnnl::prop_kind::forward_inference, each.algorithm,
                                                        values, values, each.alpha, each.beta, {}, kAllowEmpty);
    require_tuned_kernel(eltwise, name_of(op.gate));
    Primitive step{dnnl::eltwise_forward(eltwise)};
    for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_DST}) step.bind(argument, values, op.out);
    std::move(step).add_to(executable);
  }
  if (!op.value) return;
  const dnnl::binary::primitive_desc multiply(engine(), Algorithm::binary_mul, values, values, values, {}, kAllowEmpty);
  require_tuned_kernel(multiply, "the gate");
  Primitive step{dnnl::binary(multiply)};
  for (const int argument : {DNNL_ARG_SRC_0, DNNL_ARG_DST}) step.bind(argument, values, op.out);
  step.bind(DNNL_ARG_SRC_1, values, op.in);
  std::move(step).add_to(executable);
}

}  // namespace ffnbench::cpu
