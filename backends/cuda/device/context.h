#pragma once

#include "cuda/device/card.h"
#include "cuda/device/runtime.h"
#include "cuda/kernels/library_product.h"

namespace ffnbench::cuda {

// What all work on one card shares. Everything goes through the one stream, in order.
struct Context {
  Card card;
  Owned<cudaStream_t, cudaStreamDestroy> stream;
  DeviceBuffer example;   // addresses of any alignment, to show to cuBLASLt
  LibraryHandle library;  // null without cuBLASLt, or if it failed to start
};

}  // namespace ffnbench::cuda
