#include "cpu/onednn/library_products.h"

#include <fmt/format.h>

#include <algorithm>

#include "cpu/onednn/library.h"
#include "support/enum_name.h"

namespace ffnbench::cpu {
namespace {

void add(TrainingProducts& products, const ProductStep& step, NumberFormat format) {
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
  products.runs[&step] = [&step, call](const Locate& locate, std::byte* scratch) {
    call.arguments.at(DNNL_ARG_SRC).set_data_handle(locate(step.left));
    call.arguments.at(DNNL_ARG_WEIGHTS).set_data_handle(locate(step.right));
    call.arguments.at(DNNL_ARG_BIAS).set_data_handle(locate(step.bias));
    call.arguments.at(DNNL_ARG_DST).set_data_handle(locate(step.out));
    call.arguments.at(DNNL_ARG_SCRATCHPAD).set_data_handle(scratch);
    call.run();
  };
  products.scratch_bytes =
      std::max(products.scratch_bytes, static_cast<std::int64_t>(product.scratchpad_desc().get_size()));
  if (products.description.empty()) products.description = fmt::format("oneDNN {}", product.impl_info_str());
}

}  // namespace

TrainingProducts library_products(const TrainingPlan& plan, NumberFormat format) {
  TrainingProducts products{.arithmetic = std::string(name_of(format))};
  for (const ProductStep* step : plan.products()) add(products, *step, format);
  return products;
}

}  // namespace ffnbench::cpu
