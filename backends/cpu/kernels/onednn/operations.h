#pragma once

#include <string>

#include "backend/engine.h"
#include "cpu/kernels/onednn/library.h"

// A plan's operations as oneDNN's primitives. Each function adds steps, and may throw Unsupported. Those for products
// return the name of the library's kernel.
namespace ffnbench::cpu {

// Which layout the weights are packed in. oneDNN's preference depends on the batch, and is not always the fastest.
enum class Packing {
  preferred,  // for this batch
  blocked,    // the one that it prefers for many tokens
};

std::string add_packed_matmul(Executable& executable, const Matmul& op, bool has_bias, Packing packing);
std::string add_plain_matmul(Executable& executable, const Matmul& op);
void add_library_elementwise(Executable& executable, const Elementwise& op);

inline std::int64_t most_library_scratch(const Case& spec) { return spec.threads.value_or(1) * (4 * kMiB); }

}  // namespace ffnbench::cpu
