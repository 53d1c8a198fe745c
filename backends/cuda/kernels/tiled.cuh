#pragma once

// A projection for many tokens on Hopper, bound by the tensor cores: CUTLASS's persistent, warp-specialised main
// loop, with an epilogue of our own. Each tile shape, format and kind of block takes seconds to compile.

#include "cuda/kernels/register_epilogue.cuh"
// After the epilogue, which brings in what these assume.
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <stdexcept>
#include <string>

#include "cuda/kernels/kernels.h"

namespace ffnbench::cuda {

inline void check(cutlass::Status status) {
  if (status != cutlass::Status::kSuccess)
    throw std::runtime_error(std::string("CUTLASS: ") + cutlassGetStatusString(status));
}

template <Precision kPrecision, bool kGated, int kTile>
struct TiledGemm {
  using Element = Stored<traits_of(kPrecision).storage>;
  using Operand = std::conditional_t<
      kPrecision == Precision::int8, std::int8_t,
      std::conditional_t<kPrecision == Precision::fp8, cutlass::float_e4m3_t,
                         std::conditional_t<kPrecision == Precision::f16, cutlass::half_t, cutlass::bfloat16_t>>>;
  static constexpr int kPer16Bytes = 16 / sizeof(Operand);
  using Schedule = std::conditional_t<kTiles[kTile].ping_pong, cutlass::gemm::KernelTmaWarpSpecializedPingpong,
                                      cutlass::gemm::KernelTmaWarpSpecializedCooperative>;
  using TileShape =
      cute::Shape<cute::Int<kTiles[kTile].tokens>, cute::Int<kTiles[kTile].rows>, cute::Int<8 * kPer16Bytes>>;
  using ClusterShape = cute::Shape<cute::Int<kTiles[kTile].cluster>, cute::_1, cute::_1>;
  using MainLoop = typename cutlass::gemm::collective::CollectiveBuilder<
      cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Operand, cutlass::layout::RowMajor, kPer16Bytes, Operand,
      cutlass::layout::ColumnMajor, kPer16Bytes, SumOf<kPrecision>, TileShape, ClusterShape,
      cutlass::gemm::collective::StageCountAutoCarveout<1024>, Schedule>::CollectiveOp;
  using Epilogue = RegisterEpilogue<kPrecision, kGated>;
  using Gemm = cutlass::gemm::device::GemmUniversalAdapter<cutlass::gemm::kernel::GemmUniversal<
      cute::Shape<int, int, int, int>, MainLoop,
      cutlass::epilogue::collective::detail::Sm90TmaWarpSpecializedAdapter<Epilogue>>>;

  static void run(const Launch& launch) {
    const ProjectionShape& shape = launch.shape;
    const ProjectionData& data = launch.data;
    const RowStrides strides{shape.inputs, {}, 0};
    typename Gemm::Arguments arguments{
        cutlass::gemm::GemmUniversalMode::kGemm,
        {static_cast<int>(shape.tokens), static_cast<int>(shape.weight_rows()), static_cast<int>(shape.inputs), 1},
        {reinterpret_cast<const Operand*>(data.in), strides, reinterpret_cast<const Operand*>(data.weights), strides},
        {{},
         reinterpret_cast<const float*>(data.scales),
         data.token_scales,
         reinterpret_cast<const Element*>(data.bias),
         reinterpret_cast<Element*>(data.out),
         static_cast<int>(shape.outputs),
         shape.activation}};
    arguments.hw_info.device_id = launch.card.index;
    arguments.hw_info.sm_count = launch.card.multiprocessors;
    arguments.scheduler.max_swizzle_size = swizzle_for(shape, kTiles[kTile], launch.card);
    Gemm gemm;
    check(gemm.initialize(arguments, nullptr, launch.stream));
    check(gemm.run(launch.stream, nullptr, launch.may_start_early()));
  }
};

template <Precision kPrecision>
void launch_tiled_in(const Launch& launch, TiledKernel kernel) {
  cute::for_each(cute::make_int_sequence<kTiles.size()>(), [&](auto tile) {
    constexpr int kTile = decltype(tile)::value;
    if constexpr (suits(kTiles[kTile], kPrecision)) {
      if (kernel.tile != kTile) return;
      (launch.shape.gated ? TiledGemm<kPrecision, true, kTile>::run : TiledGemm<kPrecision, false, kTile>::run)(launch);
    }
  });
}

}  // namespace ffnbench::cuda
