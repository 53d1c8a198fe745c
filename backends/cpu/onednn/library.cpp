#include "cpu/onednn/library.h"

#include <fmt/format.h>

#include "backend/backend.h"

namespace ffnbench::cpu {

const dnnl::engine& engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

dnnl::memory::data_type data_type(NumberFormat format) {
  switch (format) {
    case NumberFormat::f16: return dnnl::memory::data_type::f16;
    case NumberFormat::bf16: return dnnl::memory::data_type::bf16;
    case NumberFormat::f32: break;
  }
  return dnnl::memory::data_type::f32;
}

dnnl::memory::data_type data_type(WeightFormat format) {
  if (!is_quantised(format)) return data_type(number_format(format));
  return format == WeightFormat::q4_0 ? dnnl::memory::data_type::s4 : dnnl::memory::data_type::s8;
}

bool may_use(dnnl::cpu_isa isa) {  // a set's bits include those of most sets that it extends
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & static_cast<unsigned>(isa)) ==
         static_cast<unsigned>(isa);
}

bool has_exact_int8() { return may_use(dnnl::cpu_isa::avx512_core_vnni) || may_use(dnnl::cpu_isa::avx2_vnni); }

bool has_arithmetic(NumberFormat format) {
  switch (format) {
    // AVX512-FP16 alone does not count: it can only sum in f16, so oneDNN converts to f32 there too.
    case NumberFormat::f16:
      return may_use(dnnl::cpu_isa::avx512_core_amx_fp16) || may_use(dnnl::cpu_isa::avx10_2_512_amx_2);
    case NumberFormat::bf16: return may_use(dnnl::cpu_isa::avx512_core_bf16);
    case NumberFormat::f32: break;
  }
  return true;
}

dnnl::primitive_attr strict_attributes(const dnnl::post_ops& post_ops) {
  dnnl::primitive_attr attributes;
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_post_ops(post_ops);
  return attributes;
}

void require_tuned_kernel(const dnnl::primitive_desc& description, std::string_view what) {
  if (!description || std::string_view(description.impl_info_str()).find("ref") != std::string_view::npos) {
    throw Unsupported(fmt::format("oneDNN has no optimised kernel for {} with these instructions", what));
  }
}

void Step::run() const {
  static dnnl::stream stream(engine());
  primitive.execute(stream, arguments);
  stream.wait();
}

}  // namespace ffnbench::cpu
