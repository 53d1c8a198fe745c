#pragma once

// A projection for many tokens on Hopper, bound by the tensor cores: CUTLASS's main loop, with an epilogue of our own.
// Each tile shape, format and kind of block takes seconds to compile.

#include "cuda/kernels/hopper_main_loop.cuh"

namespace ffnbench::cuda {

template <typename Plan>
void launch_tile(const Launch& launch) {
  using Element = typename Plan::Epilogue::Element;
  const ProjectionData& data = launch.data;
  launch_main_loop<Plan>(launch, {{},
                                  reinterpret_cast<const float*>(data.scales),
                                  data.token_scales,
                                  reinterpret_cast<const Element*>(data.bias),
                                  reinterpret_cast<Element*>(data.out),
                                  static_cast<int>(launch.shape.outputs),
                                  launch.shape.activation});
}

template <Precision kPrecision>
void launch_tiled_in(const Launch& launch, TiledKernel kernel) {
  cute::for_each(cute::make_int_sequence<kTiles.size()>(), [&](auto tile) {
    constexpr int kTile = decltype(tile)::value;
    if constexpr (suits(kTiles[kTile], kPrecision)) {
      if (kernel.tile != kTile) return;
      (launch.shape.gated ? launch_tile<HopperTile<kPrecision, true, kTile>>
                          : launch_tile<HopperTile<kPrecision, false, kTile>>)(launch);
    }
  });
}

}  // namespace ffnbench::cuda
