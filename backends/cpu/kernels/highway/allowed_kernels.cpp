#include "cpu/kernels/highway/allowed_kernels.h"

#include <hwy/targets.h>

#include "backend/backend.h"
#include "cpu/kernels/onednn/library.h"

namespace ffnbench::cpu {
namespace {

auto within_allowed_targets(auto look_up, auto format) {
  using Isa = dnnl::cpu_isa;
  std::int64_t disabled = 0;
  if (!may_use(Isa::avx512_core_bf16)) disabled |= HWY_AVX3_ZEN4;
  if (!may_use(Isa::avx512_core_vnni)) disabled |= HWY_AVX3_DL;
  if (!may_use(Isa::avx512_core)) disabled |= HWY_AVX3;
  if (!may_use(Isa::avx2)) disabled |= HWY_AVX2;
  hwy::DisableTargets(disabled);
  auto kernels = look_up(format);
  hwy::DisableTargets(0);
  return kernels;
}

auto for_training(const auto& kernels) {
  if (!kernels) throw Unsupported("training on the CPU needs AVX2");
  return *kernels;
}

}  // namespace

std::optional<Kernels> allowed_kernels(Format format) { return within_allowed_targets(kernels_for, format); }

Kernels training_kernels(NumberFormat format) { return for_training(allowed_kernels(format_of(format))); }

RowKernels training_row_kernels(NumberFormat format) {
  return for_training(within_allowed_targets(row_kernels_for, format));
}

}  // namespace ffnbench::cpu
