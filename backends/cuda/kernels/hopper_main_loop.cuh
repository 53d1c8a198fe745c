#pragma once

#include "cuda/kernels/hopper_tile.cuh"
// The epilogue's builder brings in what the others assume.
#include <cutlass/epilogue/collective/collective_builder.hpp>
//
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <stdexcept>
#include <string>

// CUTLASS's persistent, warp-specialised main loop. tests/emulation has a stand-in for this file.
namespace ffnbench::cuda {

inline void check(cutlass::Status status) {
  if (status != cutlass::Status::kSuccess)
    throw std::runtime_error(std::string("CUTLASS: ") + cutlassGetStatusString(status));
}

// `Plan` is a HopperTile.
template <typename Plan>
void launch_main_loop(const Launch& launch, const typename Plan::Epilogue::Arguments& epilogue) {
  using Operand = typename Plan::Operand;
  using Schedule = std::conditional_t<Plan::kPingPong, cutlass::gemm::KernelTmaWarpSpecializedPingpong,
                                      cutlass::gemm::KernelTmaWarpSpecializedCooperative>;
  using MainLoop = typename cutlass::gemm::collective::CollectiveBuilder<
      cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Operand, cutlass::layout::RowMajor, Plan::kPer16Bytes,
      Operand, cutlass::layout::ColumnMajor, Plan::kPer16Bytes, typename Plan::Sum, typename Plan::TileShape,
      typename Plan::ClusterShape, cutlass::gemm::collective::StageCountAutoCarveout<1024>, Schedule>::CollectiveOp;
  static_assert(std::is_same_v<typename MainLoop::TiledMma, typename Plan::TiledMma>);
  using Gemm = cutlass::gemm::device::GemmUniversalAdapter<cutlass::gemm::kernel::GemmUniversal<
      cute::Shape<int, int, int, int>, MainLoop,
      cutlass::epilogue::collective::detail::Sm90TmaWarpSpecializedAdapter<typename Plan::Epilogue>>>;

  const ProjectionShape& shape = launch.shape;
  const RowStrides strides{shape.inputs, {}, 0};
  typename Gemm::Arguments arguments{
      cutlass::gemm::GemmUniversalMode::kGemm,
      {static_cast<int>(shape.tokens), static_cast<int>(shape.weight_rows()), static_cast<int>(shape.inputs), 1},
      {reinterpret_cast<const Operand*>(launch.data.in), strides, reinterpret_cast<const Operand*>(launch.data.weights),
       strides},
      epilogue};
  arguments.hw_info.device_id = launch.card.index;
  arguments.hw_info.sm_count = launch.card.multiprocessors;
  arguments.scheduler.max_swizzle_size = swizzle_for(shape, Plan::kTile, launch.card);
  Gemm gemm;
  check(gemm.initialize(arguments, nullptr, launch.stream));
  check(gemm.run(launch.stream, nullptr, launch.may_start_early()));
}

}  // namespace ffnbench::cuda
