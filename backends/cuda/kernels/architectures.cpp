// A build for one compute capability, FFNBENCH_CUDA_ONLY, lacks the kernels that are written for another.

#include <stdexcept>

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/probes.h"

namespace ffnbench::cuda {

bool is_built_for(int capability) { return FFNBENCH_CUDA_ONLY == 0 || capability == FFNBENCH_CUDA_ONLY; }

[[noreturn, maybe_unused]] static void refuse() { throw std::logic_error("this build has no kernels for that card"); }

#if FFNBENCH_CUDA_ONLY != 0 && FFNBENCH_CUDA_ONLY != 90
template <Precision kPrecision>
void launch_tiled_in(const Launch& /*launch*/, TiledKernel /*kernel*/) {
  refuse();
}
template void launch_tiled_in<Precision::f16>(const Launch&, TiledKernel);
template void launch_tiled_in<Precision::bf16>(const Launch&, TiledKernel);
template void launch_tiled_in<Precision::int8>(const Launch&, TiledKernel);
template void launch_tiled_in<Precision::fp8>(const Launch&, TiledKernel);

MultiplyProbe warpgroup_probe(Precision /*precision*/) { refuse(); }
#endif

#if FFNBENCH_CUDA_ONLY != 0 && FFNBENCH_CUDA_ONLY != 120
MultiplyProbe block_scaled_probe() { refuse(); }
#endif

}  // namespace ffnbench::cuda
