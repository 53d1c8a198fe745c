#pragma once

namespace ffnbench::emulation {

// The major version of the cuBLASLt that the backend opened last.
int loaded_cublas_version();

}  // namespace ffnbench::emulation
