#pragma once

#include <cstdint>

#include "cpu/highway/kernels.h"
#include "cpu/highway/rows/row_kernels.h"
#include "cpu/training_products.h"

namespace ffnbench::cpu {

// What each kind of product is made from. A product's `run` is called by all threads of a parallel region.
struct ProductSetting {
  ProductStep step;
  Kernels kernels;
  RowKernels row_kernels;
  std::int64_t element_bytes;
  std::int64_t threads;
  bool bypasses_cache;  // in writing gradients

  std::int64_t stride(const Region& region) const { return region.stride * element_bytes; }
};

// Where a step's regions start in this pass.
struct Addresses {
  Addresses(const ProductStep& step, const Locate& locate, std::byte* own_scratch)
      : left(locate(step.left)),
        right(locate(step.right)),
        bias(locate(step.bias)),
        out(locate(step.out)),
        scratch(own_scratch) {}

  const std::byte* left;
  const std::byte* right;
  const std::byte* bias;  // or null
  std::byte* out;
  std::byte* scratch;
};

}  // namespace ffnbench::cpu
