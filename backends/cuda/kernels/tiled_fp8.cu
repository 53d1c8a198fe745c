#include "cuda/kernels/tiled.cuh"

namespace ffnbench::cuda {

template void launch_tiled_in<Precision::fp8>(const Launch& launch, TiledKernel kernel);

}  // namespace ffnbench::cuda
