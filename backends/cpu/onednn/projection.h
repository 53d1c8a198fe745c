#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cpu/onednn/library.h"
#include "cpu/onednn/packed_layer.h"
#include "ffn/block_type.h"

namespace ffnbench::cpu {

// Which layout the weights are packed in. oneDNN's preference depends on the batch, and is not always the fastest.
enum class Packing {
  preferred,  // for this batch
  blocked,    // the one that it prefers for many tokens
};

struct Input {
  dnnl::memory values;
  dnnl::memory token_scales{};  // in int8
};

struct Epilogue {
  Activation activation = Activation::identity;
  std::optional<dnnl::memory> multiplier{};  // the activated gate
};

// out = act(weights · in + bias), or (weights · in + bias) ⊙ multiplier, on oneDNN. Every block is made of two or three
// of these.
class Projection {
 public:
  // Packs `layer` as the product needs it. The epilogue runs as post-ops if `fused`, or else as steps of its own.
  // Throws Unsupported.
  Projection(LayerCopies& layer, const Input& in, const dnnl::memory& out, const Epilogue& epilogue, Packing packing,
             bool fused);

  void run(std::int64_t pass) const;

  const std::string& description() const { return description_; }
  const HostBuffer& scratch() const { return scratch_; }

 private:
  const LayerCopies* layer_;
  HostBuffer scratch_;
  std::vector<std::pair<dnnl::memory, std::int64_t>> in_copy_;  // arguments that move with the copy, by offset
  std::vector<Step> steps_;
  std::string description_;
};

}  // namespace ffnbench::cpu
