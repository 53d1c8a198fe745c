#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "cuda/card.h"
#include "cuda/runtime.h"
#include "ffn/block_type.h"
#include "ffn/precision.h"

namespace ffnbench::cuda {

// Widths are padded with zeros, which aligns every row and leaves no kernel a ragged edge but the tokens.
constexpr std::int64_t width_multiple(Precision precision) {
  return is_quantised(traits_of(precision).weights) ? 64 : 32;
}

// out = act(W in + b), or with a gate, out = act(W_gate in + b_gate) ⊙ (W_up in + b_up). A block is two of these.
struct ProjectionShape {
  Precision precision = Precision::f32;
  std::int64_t tokens = 0;
  std::int64_t inputs = 0;   // padded
  std::int64_t outputs = 0;  // padded
  Activation activation = Activation::identity;
  bool gated = false;
  bool bias = false;
  std::int64_t real_inputs = 0;

  std::int64_t weight_rows() const { return gated ? 2 * outputs : outputs; }
  NumberFormat format() const { return traits_of(precision).storage; }
  WeightFormat weight_format() const { return traits_of(precision).weights; }
  bool in_8_bits() const { return has_row_scales(weight_format()); }  // the inputs too, and the products

  std::int64_t bytes(std::int64_t elements) const { return elements * bytes_of(format()); }
  std::int64_t row_bytes() const { return inputs * bits_of(weight_format()) / 8; }  // of weights, without scales
  std::int64_t matrix_bytes() const { return weight_rows() * row_bytes(); }
  std::int64_t scale_bytes() const {
    return weight_rows() * (ffnbench::row_bytes(weight_format(), inputs) - row_bytes());
  }
};

// On the device.
struct ProjectionData {
  const std::byte* weights;  // in the layout that the kernel takes
  const std::byte* scales;   // of quantised weights: see weight_layout.h
  const std::byte* bias;     // [gate | up] in plain order, or null
  const std::byte* in;       // [tokens, inputs]; in int8 and fp8 as codes
  const float* token_scales;
  std::byte* out;  // [tokens, outputs]
};

// Where a kernel stands in its pass. The first must not start early, or passes would overlap.
struct Position {
  bool has_forerunner = false;  // whose end vouches for all that this kernel reads
  bool has_follower = false;
};

class Projection {
 public:
  virtual ~Projection() = default;
  virtual void enqueue(const ProjectionData& data, cudaStream_t stream) const = 0;
  virtual Precision arithmetic() const = 0;

  // What it writes besides `out`.
  DeviceBuffer pre_activations;
  DeviceBuffer sums;  // of a library product in int8 or fp8
  DeviceBuffer workspace;
};

}  // namespace ffnbench::cuda
