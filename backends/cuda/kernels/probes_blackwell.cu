// GeForce Blackwell halves the rate of fp8 with f32 sums, except in the block-scaled instruction.

#include "cuda/kernels/multiply_probe.cuh"

namespace ffnbench::cuda {

MultiplyProbe block_scaled_probe() { return tile_probe<Precision::fp8, true>("block-scaled mma"); }

}  // namespace ffnbench::cuda
