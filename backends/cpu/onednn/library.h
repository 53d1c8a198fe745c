#pragma once

#include <cstdint>
#include <oneapi/dnnl/dnnl.hpp>
#include <string_view>
#include <unordered_map>

#include "ffn/precision.h"
#include "support/integers.h"

// The little that every use of oneDNN here shares.
namespace ffnbench::cpu {

const dnnl::engine& engine();

dnnl::memory::data_type data_type(NumberFormat format);
dnnl::memory::data_type data_type(WeightFormat format);

// Whether the processor has these instructions, and ONEDNN_MAX_CPU_ISA allows them.
bool may_use(dnnl::cpu_isa isa);

// Without VNNI, oneDNN's 8-bit products saturate at 16 bits, and give wrong sums on codes of full range.
bool has_exact_int8();

// Whether the instructions that oneDNN may use multiply this format directly.
bool has_arithmetic(NumberFormat format);

// Every product's: true to its format whatever ONEDNN_DEFAULT_FPMATH_MODE says, and with scratch memory that we hold,
// so that it is counted and poisoned.
dnnl::primitive_attr strict_attributes(const dnnl::post_ops& post_ops);
inline constexpr std::int64_t kScratchPerThread = 4 * kMiB;  // at most

inline constexpr bool kAllowEmpty = true;  // no kernel gives an empty description instead of an exception

// oneDNN falls back to its reference code in silence, and that would time the code instead of the processor.
// Throws Unsupported, naming `what`, if it has done so or has no kernel at all.
void require_tuned_kernel(const dnnl::primitive_desc& description, std::string_view what);

// A primitive with its arguments.
struct Step {
  dnnl::primitive primitive;
  std::unordered_map<int, dnnl::memory> arguments;

  void run() const;  // returns when the result is complete
};

}  // namespace ffnbench::cpu
