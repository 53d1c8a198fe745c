// The four tiled kernels at once, since CUTLASS's headers take most of the time to compile.

// Named in parts of CUTLASS that are never used.
int __dp4a(...);
int __byte_perm(...);
struct __half2 __hfma2(...);

#include "cuda/kernels/tiled_bf16.cu"
#include "cuda/kernels/tiled_f16.cu"
#include "cuda/kernels/tiled_fp8.cu"
#include "cuda/kernels/tiled_int8.cu"
