#include "cpu/onednn/library_product.h"

#include <fmt/format.h>

#include "cpu/onednn/library.h"
#include "support/enum_name.h"

namespace ffnbench::cpu {

TrainingProduct library_product(const ProductStep& step, NumberFormat format) {
  const auto describe = [&](const Region& region) -> dnnl::memory::desc {
    if (!region) return {};
    if (region.transposed) return {{region.columns, region.rows}, data_type(format), {1, region.stride}};
    return {{region.rows, region.columns}, data_type(format), {region.stride, 1}};
  };
  dnnl::post_ops post_ops;
  if (step.accumulates) post_ops.append_sum();
  const dnnl::matmul::primitive_desc product(engine(), describe(step.left), describe(step.right), describe(step.bias),
                                             describe(step.out), strict_attributes(post_ops), kAllowEmpty);
  require_tuned_kernel(product, fmt::format("the product {} in {}", step.name, name_of(format)));

  const auto unplaced = [](const dnnl::memory::desc& layout) { return dnnl::memory(layout, engine(), nullptr); };
  const Step call{dnnl::matmul(product),
                  {{DNNL_ARG_SRC, unplaced(product.src_desc())},
                   {DNNL_ARG_WEIGHTS, unplaced(product.weights_desc())},
                   {DNNL_ARG_BIAS, unplaced(product.bias_desc())},
                   {DNNL_ARG_DST, unplaced(product.dst_desc())},
                   {DNNL_ARG_SCRATCHPAD, unplaced(product.scratchpad_desc())}}};
  const auto run = [call](const TrainingProduct::Addresses& at) {
    const auto place = [&](int argument, const std::byte* data) {
      call.arguments.at(argument).set_data_handle(const_cast<std::byte*>(data));
    };
    place(DNNL_ARG_SRC, at.left);
    place(DNNL_ARG_WEIGHTS, at.right);
    place(DNNL_ARG_BIAS, at.bias);
    place(DNNL_ARG_DST, at.out);
    place(DNNL_ARG_SCRATCHPAD, at.scratch);
    call.run();
  };
  return {run, static_cast<std::int64_t>(product.scratchpad_desc().get_size()),
          fmt::format("oneDNN {}", product.impl_info_str())};
}

}  // namespace ffnbench::cpu
