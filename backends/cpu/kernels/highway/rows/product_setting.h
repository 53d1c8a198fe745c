#pragma once

#include <cstdint>

#include "backend/engine.h"
#include "cpu/kernels/highway/kernels.h"
#include "cpu/kernels/highway/rows/row_kernels.h"

namespace ffnbench::cpu {

// What each kind of product is made from. A product's `run` is called by all threads of a parallel region.
struct ProductSetting {
  Matmul step;
  Kernels kernels;
  RowKernels row_kernels;
  std::int64_t element_bytes;
  std::int64_t threads;
  bool bypasses_cache;  // in writing gradients

  std::int64_t stride(const Region& region) const { return region.stride * element_bytes; }
};

// Where a step's regions start in this pass.
struct Addresses {
  Addresses(const Matmul& step, const Bindings& at, std::byte* own_scratch)
      : left(at[step.left]), right(at[step.right]), bias(at[step.bias]), out(at[step.out]), scratch(own_scratch) {}

  const std::byte* left;
  const std::byte* right;
  const std::byte* bias;  // or null
  std::byte* out;
  std::byte* scratch;
};

}  // namespace ffnbench::cpu
