#include "cuda/kernels/tiled.cuh"

namespace ffnbench::cuda {

void launch_tiled_f16(const Launch& launch, TiledKernel kernel) { launch_tiled<NumberFormat::f16>(launch, kernel); }

}  // namespace ffnbench::cuda
