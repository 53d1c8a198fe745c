#include "cuda/kernels/tiled.cuh"

namespace ffnbench::cuda {

void launch_tiled_bf16(const Launch& launch, TiledKernel kernel) { launch_tiled<NumberFormat::bf16>(launch, kernel); }

}  // namespace ffnbench::cuda
