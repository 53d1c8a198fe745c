#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/highway/kernels.h"
#include "cpu/implementation.h"
#include "cpu/layer_copies.h"
#include "ffn/case.h"

// A block on our own kernels, in one parallel region.
namespace ffnbench::cpu {

struct StripOptions {
  Kernels kernels;
  bool fused = true;
  std::int64_t chunk_bytes = 0;  // of a strip: what all tokens multiply while the next as much is fetched
};

// Empty if we have no kernels for this processor.
std::vector<StripOptions> strip_options(const Case& spec);

std::string describe(const StripOptions& options);
std::int64_t bytes_per_token(const Case& spec, const StripOptions& options);  // of buffers; at most

std::unique_ptr<Implementation> implement(const Case& spec, const StripOptions& options, BlockWeights& weights,
                                          Matrix& y);

}  // namespace ffnbench::cpu
