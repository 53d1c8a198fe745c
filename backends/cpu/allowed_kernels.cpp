#include "cpu/allowed_kernels.h"

#include <hwy/targets.h>

#include "cpu/onednn/library.h"

namespace ffnbench::cpu {

std::optional<Kernels> allowed_kernels(WeightFormat format) {
  using Isa = dnnl::cpu_isa;
  std::int64_t disabled = 0;
  if (!may_use(Isa::avx512_core_bf16)) disabled |= HWY_AVX3_ZEN4;
  if (!may_use(Isa::avx512_core_vnni)) disabled |= HWY_AVX3_DL;
  if (!may_use(Isa::avx512_core)) disabled |= HWY_AVX3;
  if (!may_use(Isa::avx2)) disabled |= HWY_AVX2;
  hwy::DisableTargets(disabled);
  const std::optional<Kernels> kernels = kernels_for(format);
  hwy::DisableTargets(0);
  return kernels;
}

}  // namespace ffnbench::cpu
