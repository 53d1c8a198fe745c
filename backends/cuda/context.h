#pragma once

#include "cuda/card.h"
#include "cuda/library_product.h"
#include "cuda/runtime.h"

namespace ffnbench::cuda {

// What all work on one card shares. Everything goes through the one stream, in order.
struct Context {
  Card card;
  Owned<cudaStream_t, cudaStreamDestroy> stream;
  LibraryHandle library;  // null without cuBLASLt, or if it failed to start
};

}  // namespace ffnbench::cuda
