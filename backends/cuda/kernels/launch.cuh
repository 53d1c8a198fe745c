#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "cuda/device/runtime.h"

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

}  // namespace ffnbench::cuda
