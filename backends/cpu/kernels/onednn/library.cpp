#include "cpu/kernels/onednn/library.h"

#include <fmt/format.h>

#include "backend/backend.h"

namespace ffnbench::cpu {

const dnnl::engine& engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

dnnl::memory::data_type data_type(Format format) {
  using Type = dnnl::memory::data_type;
  if (is_quantised(format)) return bits_of(format) == 4 ? Type::s4 : Type::s8;
  if (bits_of(format) == 32) return Type::f32;
  return format == Format::f16 ? Type::f16 : Type::bf16;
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

void Primitive::bind(int argument, const dnnl::memory::desc& layout, const Region& region, std::int64_t offset) {
  if (layout.is_zero()) return;
  arguments_[argument] = places_.emplace_back(Place{{layout, engine(), nullptr}, region, offset}).memory;
}

void Primitive::add_to(Executable& executable, const dnnl::memory::desc& scratchpad) && {
  bind(DNNL_ARG_SCRATCHPAD, scratchpad, {});
  executable.need_workspace(0, static_cast<std::int64_t>(scratchpad.get_size()));
  executable.steps.emplace_back([self = std::move(*this)](const Bindings& at) mutable { self.run(at); });
}

void Primitive::run(const Bindings& at) {
  static dnnl::stream stream(engine());
  for (Place& place : places_) {
    std::byte* address = place.region ? at[place.region] + place.offset : at.workspace(0);
    if (std::exchange(place.last, address) != address) place.memory.set_data_handle(address);
  }
  primitive_.execute(stream, arguments_);
  stream.wait();
}

}  // namespace ffnbench::cpu
