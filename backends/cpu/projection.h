#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cpu/onednn.h"
#include "cpu/packed_layer.h"
#include "ffn/block_type.h"

namespace ffnbench::cpu {

// Which layout the weights are packed in. oneDNN's preference depends on the batch, and is not always the fastest.
enum class Packing {
  preferred,  // for this batch
  blocked,    // the one that it prefers for many tokens
};

struct ProjectionOptions {
  Packing packing = Packing::preferred;
  bool fused = true;  // the epilogue runs as post-ops of the product, or else as steps of its own
};

struct Epilogue {
  Activation activation = Activation::identity;
  std::optional<dnnl::memory> multiplier{};  // the activated gate
};

// out = act(weights · in + bias), or (weights · in + bias) ⊙ multiplier, on oneDNN. Every block is made of two or three
// of these.
class Projection {
 public:
  // Packs `layer` as the product needs it. Throws Unsupported.
  Projection(PackedLayer& layer, const dnnl::memory& in, const dnnl::memory& out, const Epilogue& epilogue,
             ProjectionOptions options);

  void run(std::int64_t pass) const;

  const std::string& description() const { return description_; }
  const HostBuffer& scratch() const { return scratch_; }

 private:
  const PackedLayer* layer_;
  HostBuffer scratch_;
  dnnl::memory weights_;
  dnnl::memory bias_;
  std::vector<Step> steps_;
  std::string description_;
};

}  // namespace ffnbench::cpu
