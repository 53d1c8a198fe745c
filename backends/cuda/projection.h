#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "cuda/card.h"
#include "cuda/runtime.h"
#include "ffn/block_type.h"
#include "ffn/precision.h"

namespace ffnbench::cuda {

// Widths are padded to this with zeros, which aligns every row and leaves no kernel a ragged edge but the tokens.
inline constexpr std::int64_t kWidthMultiple = 32;

// out = act(W in + b), or with a gate, out = act(W_gate in + b_gate) ⊙ (W_up in + b_up). A block is two of these.
struct ProjectionShape {
  Precision precision = Precision::f32;
  std::int64_t tokens = 0;
  std::int64_t inputs = 0;   // padded
  std::int64_t outputs = 0;  // padded
  Activation activation = Activation::identity;
  bool gated = false;
  bool bias = false;

  std::int64_t weight_rows() const { return gated ? 2 * outputs : outputs; }
  NumberFormat format() const { return traits_of(precision).storage; }
  std::int64_t bytes(std::int64_t elements) const { return elements * bytes_of(format()); }
};

// On the device, all in the stored format.
struct ProjectionData {
  const std::byte* weights;  // in the layout that the kernel takes
  const std::byte* bias;     // [gate | up] in plain order, or null
  const std::byte* in;       // [tokens, inputs]
  std::byte* out;            // [tokens, outputs]
};

// Only the second projection of a pass may start early. If the first could, passes would overlap.
enum class Position { first, second };

class Projection {
 public:
  virtual ~Projection() = default;
  virtual void enqueue(const ProjectionData& data, cudaStream_t stream) const = 0;
  virtual Precision arithmetic() const = 0;

  // What it writes besides `out`.
  DeviceBuffer pre_activations;
  DeviceBuffer workspace;
};

}  // namespace ffnbench::cuda
