#pragma once

#include <cstdint>
#include <oneapi/dnnl/dnnl.hpp>
#include <string_view>
#include <unordered_map>

#include "backend/engine.h"
#include "support/integers.h"

// The little that every use of oneDNN here shares.
namespace ffnbench::cpu {

const dnnl::engine& engine();

dnnl::memory::data_type data_type(Format format);

// Whether the processor has these instructions, and ONEDNN_MAX_CPU_ISA allows them.
bool may_use(dnnl::cpu_isa isa);

// Without VNNI, oneDNN's 8-bit products saturate at 16 bits, and give wrong sums on codes of full range.
bool has_exact_int8();

// Whether the instructions that oneDNN may use multiply this format directly.
bool has_arithmetic(NumberFormat format);

// For every product: no implicit loss of precision, whatever ONEDNN_DEFAULT_FPMATH_MODE says, and our own scratchpad,
// so that it is counted and poisoned.
dnnl::primitive_attr strict_attributes(const dnnl::post_ops& post_ops);

inline constexpr bool kAllowEmpty = true;  // no kernel gives an empty description instead of an exception

// oneDNN falls back to its reference code in silence, and that would time the code instead of the processor.
// Throws Unsupported, naming `what`, if it has done so or has no kernel at all.
void require_tuned_kernel(const dnnl::primitive_desc& description, std::string_view what);

// A primitive as a step, with the places of its arguments.
class Primitive {
 public:
  explicit Primitive(dnnl::primitive primitive) : primitive_(std::move(primitive)) {}

  void bind(int argument, const dnnl::memory::desc& layout, const Region& region, std::int64_t offset = 0);

  // Appends it, with its scratch memory in the workspace.
  void add_to(Executable& executable, const dnnl::memory::desc& scratchpad = {}) &&;

 private:
  struct Place {
    dnnl::memory memory;
    Region region;  // absent for the workspace
    std::int64_t offset;
    std::byte* last = nullptr;
  };

  void run(const Bindings& at);  // returns when the result is complete

  dnnl::primitive primitive_;
  std::unordered_map<int, dnnl::memory> arguments_;
  std::vector<Place> places_;
};

}  // namespace ffnbench::cpu
