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

template <NumberFormat kFormat, bool kGated, int kTile>
struct TiledGemm {
  using Operand = std::conditional_t<kFormat == NumberFormat::f16, cutlass::half_t, cutlass::bfloat16_t>;
  using Schedule = std::conditional_t<kTiles[kTile].ping_pong, cutlass::gemm::KernelTmaWarpSpecializedPingpong,
                                      cutlass::gemm::KernelTmaWarpSpecializedCooperative>;
  using TileShape = cute::Shape<cute::Int<kTiles[kTile].tokens>, cute::Int<kTiles[kTile].rows>, cute::_64>;
  using ClusterShape = cute::Shape<cute::Int<kTiles[kTile].cluster>, cute::_1, cute::_1>;
  using MainLoop = typename cutlass::gemm::collective::CollectiveBuilder<
      cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Operand, cutlass::layout::RowMajor, 8, Operand,
      cutlass::layout::ColumnMajor, 8, float, TileShape, ClusterShape,
      cutlass::gemm::collective::StageCountAutoCarveout<1024>, Schedule>::CollectiveOp;
  using Epilogue = RegisterEpilogue<Stored<kFormat>, kGated>;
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
         reinterpret_cast<const Stored<kFormat>*>(data.bias),
         reinterpret_cast<Stored<kFormat>*>(data.out),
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

template <NumberFormat kFormat, int kTile = 0>
void launch_tiled(const Launch& launch, TiledKernel kernel) {
  if constexpr (kTile + 1 < kTiles.size()) {
    if (kernel.tile != kTile) return launch_tiled<kFormat, kTile + 1>(launch, kernel);
  }
  (launch.shape.gated ? TiledGemm<kFormat, true, kTile>::run : TiledGemm<kFormat, false, kTile>::run)(launch);
}

}  // namespace ffnbench::cuda
