#include "cuda/kernels/tiled.cuh"

namespace ffnbench::cuda {

template void launch_tiled_in<Precision::bf16>(const Launch& launch, TiledKernel kernel);

}  // namespace ffnbench::cuda
