#pragma once

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/register_epilogue.cuh"

namespace ffnbench::cuda {

// One of kTiles, in CUTLASS's types.
template <Precision kPrecision, bool kGated, int kIndex>
struct HopperTile {
  static constexpr Tile kTile = kTiles[kIndex];
  static constexpr bool kPingPong = kTile.ping_pong;
  using Sum = SumOf<kPrecision>;
  using Operand = std::conditional_t<
      kPrecision == Precision::int8, std::int8_t,
      std::conditional_t<kPrecision == Precision::fp8, cutlass::float_e4m3_t,
                         std::conditional_t<kPrecision == Precision::f16, cutlass::half_t, cutlass::bfloat16_t>>>;
  static constexpr int kPer16Bytes = 16 / sizeof(Operand);
  using TileShape = cute::Shape<cute::Int<kTile.tokens>, cute::Int<kTile.rows>, cute::Int<8 * kPer16Bytes>>;
  using ClusterShape = cute::Shape<cute::Int<kTile.cluster>, cute::_1, cute::_1>;
  // Which thread holds which sums.
  using TiledMma = decltype(cute::make_tiled_mma(
      cute::GMMA::ss_op_selector<Operand, Operand, Sum, TileShape, cute::GMMA::Major::K, cute::GMMA::Major::K>(),
      cute::Layout<cute::Shape<cute::Int<kPingPong ? 1 : 2>, cute::_1, cute::_1>>()));
  using Epilogue = RegisterEpilogue<kPrecision, kGated>;
};

}  // namespace ffnbench::cuda
