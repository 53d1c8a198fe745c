#pragma once

// Stands in for kernels/hopper_main_loop.cuh. A block takes its tile's products by plain loops, hands each thread the
// sums that CUTLASS's layout gives it, and runs our real epilogue.

#include "cuda/kernels/hopper_tile.cuh"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/ptx.cuh"
#include "cuda/tests/emulation/product.h"
#include "support/integers.h"

namespace ffnbench::cuda {

template <typename Plan>
struct TileWork {
  Launch launch;
  typename Plan::Epilogue::Arguments epilogue;
};

template <typename Plan>
void __launch_bounds__(256) run_tile(TileWork<Plan> work) {
  using namespace cute;
  constexpr Tile kTile = Plan::kTile;
  static std::vector<double> products;  // one block of this kernel at a time gets past the wait
  const ProjectionShape& shape = work.launch.shape;
  const ProjectionData& data = work.launch.data;
  const auto address_of = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  if (emulation::model().capability != 90) emulation::trap(cudaErrorNoKernelImageForDevice, "this needs sm_90a");
  if ((address_of(data.in) | address_of(data.weights) | shape.row_bytes()) % 16 != 0) {
    emulation::trap(cudaErrorMisalignedAddress, "a tensor map needs addresses and strides aligned to 16 bytes");
  }
  wait_for_previous_kernel();

  // Past the edges the tensor memory accelerator reads zeros.
  const int across = static_cast<int>(ceil_div(shape.weight_rows(), kTile.rows));
  const auto at = make_coord(static_cast<int>(blockIdx.x) / across, static_cast<int>(blockIdx.x) % across, _, 0);
  const std::int64_t token = std::min<std::int64_t>(get<0>(at) * kTile.tokens, shape.tokens);
  const std::int64_t row = get<1>(at) * kTile.rows;
  const std::int64_t tokens = std::min<std::int64_t>(kTile.tokens, shape.tokens - token);
  const std::int64_t rows = std::min<std::int64_t>(kTile.rows, shape.weight_rows() - row);
  if (threadIdx.x == 0) {
    products = emulation::dot_products(emulation::operand_of(shape.precision), shape.inputs,
                                       {data.in + token * shape.row_bytes(), tokens, shape.inputs},
                                       {data.weights + row * shape.row_bytes(), rows, shape.inputs});
  }
  __syncthreads();

  const typename Plan::TileShape tile;
  const typename Plan::TiledMma mma;
  const int thread = threadIdx.x;
  const auto places = mma.get_thread_slice(thread).partition_C(make_identity_tensor(take<0, 2>(tile)));
  auto sums = partition_fragment_C(mma, take<0, 2>(tile));
  for (int i = 0; i < size(sums); ++i) {
    const auto place = places(i);
    const bool is_inside = get<0>(place) < tokens && get<1>(place) < rows;
    sums(i) = is_inside ? static_cast<typename Plan::Sum>(products[get<0>(place) * rows + get<1>(place)]) : 0;
  }
  const auto problem = make_shape(static_cast<int>(shape.tokens), static_cast<int>(shape.weight_rows()),
                                  static_cast<int>(shape.inputs), 1);
  typename Plan::Epilogue epilogue(work.epilogue);
  epilogue(problem, tile, at, sums, mma, 0, thread, nullptr);
}

// CUTLASS runs whole clusters, so a tile may lie past the last token.
template <typename Plan>
void launch_main_loop(const Launch& launch, const typename Plan::Epilogue::Arguments& epilogue) {
  const std::int64_t down = round_up(ceil_div(launch.shape.tokens, Plan::kTile.tokens), Plan::kTile.cluster);
  launch_kernel(run_tile<Plan>, down * ceil_div(launch.shape.weight_rows(), Plan::kTile.rows),
                cute::size(typename Plan::TiledMma()), TileWork<Plan>{launch, epilogue}, launch.stream,
                launch.may_start_early());
}

}  // namespace ffnbench::cuda
