#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "cuda/candidates.h"
#include "cuda/projection.h"

// The launchers of our own kernels: all that host code sees of them.
namespace ffnbench::cuda {

struct Launch {
  ProjectionShape shape;
  ProjectionData data;
  Card card;
  Position position;
  cudaStream_t stream;

  bool may_start_early() const { return position == Position::second && card.has_dependent_launch(); }
};

void launch_streaming(const Launch& launch, StreamingKernel kernel);

// One for each format, so that they compile side by side.
void launch_tiled_f16(const Launch& launch, TiledKernel kernel);
void launch_tiled_bf16(const Launch& launch, TiledKernel kernel);

// out = act(in) ⊙ multiplier, over [tokens, columns]. `out` is dense, and may be one of the others.
struct Elementwise {
  NumberFormat format;
  Activation activation;
  std::int64_t tokens;
  std::int64_t columns;
  std::int64_t stride;  // between the rows of `in`, and of `multiplier`
  const std::byte* in;
  const std::byte* multiplier;  // or null
  std::byte* out;
};

void launch_elementwise(const Elementwise& work, cudaStream_t stream);

// The probes write to `sink` only in theory, which is enough to keep the compiler from dropping their work.
void launch_read_probe(const std::byte* data, std::int64_t bytes, std::byte* sink, cudaStream_t stream);

inline constexpr std::int64_t kMultiplyProbeBytes = 32768;  // of random operands, in the precision's format

// Multiplies in registers: on tensor cores, or for f32 without them.
void launch_multiply_probe(Precision precision, const std::byte* operands, std::byte* sink, const Card& card,
                           cudaStream_t stream);
double multiply_probe_flops(Precision precision, const Card& card);

}  // namespace ffnbench::cuda
