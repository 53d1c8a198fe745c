#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

#include "cuda/runtime.h"
#include "ffn/precision.h"

namespace ffnbench::cuda {

// With `early`, the kernel may start before the one ahead of it has finished, and must call wait_for_previous_kernel
// before it reads that one's output.
template <typename Arguments>
void launch_kernel(void (*kernel)(Arguments), std::int64_t blocks, int threads, const Arguments& arguments,
                   cudaStream_t stream, bool early = false) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      dim3(static_cast<unsigned>(blocks)), dim3(threads), 0, stream, &attribute, early ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments));
}

// Calls `choose` with the precision as a constant that templates can take.
template <typename Choose>
auto with_precision(Precision precision, Choose choose) {
  switch (precision) {
    case Precision::tf32: return choose(std::integral_constant<Precision, Precision::tf32>());
    case Precision::f16: return choose(std::integral_constant<Precision, Precision::f16>());
    case Precision::bf16: return choose(std::integral_constant<Precision, Precision::bf16>());
    case Precision::int8: return choose(std::integral_constant<Precision, Precision::int8>());
    case Precision::fp8: return choose(std::integral_constant<Precision, Precision::fp8>());
    case Precision::q8_0: return choose(std::integral_constant<Precision, Precision::q8_0>());
    case Precision::q4_0: return choose(std::integral_constant<Precision, Precision::q4_0>());
    case Precision::f32: break;
  }
  return choose(std::integral_constant<Precision, Precision::f32>());
}

}  // namespace ffnbench::cuda
