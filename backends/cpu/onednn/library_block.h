#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/implementation.h"
#include "cpu/layer_copies.h"
#include "cpu/onednn/projection.h"
#include "ffn/case.h"

// A block as two or three of oneDNN's products.
namespace ffnbench::cpu {

struct LibraryOptions {
  bool fused = true;
  Packing up = Packing::preferred;
  Packing down = Packing::preferred;
};

// Empty if oneDNN cannot multiply the precision here. Beside a rival, only the likeliest are worth packing for.
std::vector<LibraryOptions> library_options(const Case& spec, bool has_rival);

std::string describe(const LibraryOptions& options);
std::int64_t bytes_per_token(const Case& spec, const LibraryOptions& options);  // of buffers; at most

std::unique_ptr<Implementation> implement(const Case& spec, const LibraryOptions& options, BlockWeights& weights,
                                          Matrix& y);

}  // namespace ffnbench::cpu
