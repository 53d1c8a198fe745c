#pragma once

// What nvcc gives a .cu file. The host compiler gets this ahead of each.

#include <cuda_runtime.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "cuda/tests/emulation/streams.h"

// The bound has to reach the launch, which knows only the kernel's address. So it is kept as a no-op instruction for
// each warp in front of the function, where the compiler lists the first of them.
#undef __launch_bounds__
// NOLINTNEXTLINE(bugprone-reserved-identifier): CUDA's own name
#define __launch_bounds__(threads) __attribute__((patchable_function_entry((threads) / 32, (threads) / 32)))
#define cudaLaunchKernelEx ffnbench::emulation::launch_function

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's and CUDA's own names
extern "C" [[gnu::weak]] const char* const __start___patchable_function_entries[];
extern "C" [[gnu::weak]] const char* const __stop___patchable_function_entries[];

namespace ffnbench::emulation {

inline unsigned launch_bound_of(const void* function) {
  std::ptrdiff_t warps = 1024 / kWarpLanes;
  for (const auto* first = __start___patchable_function_entries; first != __stop___patchable_function_entries;
       ++first) {
    const auto distance = reinterpret_cast<std::intptr_t>(function) - reinterpret_cast<std::intptr_t>(*first);
    if (distance > 0) warps = std::min(warps, distance);
  }
  return static_cast<unsigned>(warps) * kWarpLanes;
}

template <typename Arguments>
cudaError_t launch_function(const cudaLaunchConfig_t* config, void (*kernel)(Arguments), const Arguments& arguments) {
  static_assert(sizeof(Arguments) <= 4096 && std::is_trivially_copyable_v<Arguments>);
  const auto* function = reinterpret_cast<const void*>(kernel);
  return launch(*config, function, launch_bound_of(function), [=] { kernel(arguments); });
}

}  // namespace ffnbench::emulation

inline void __syncthreads() { ffnbench::emulation::synchronise_block(); }

template <typename Value>
Value __shfl_xor_sync(unsigned mask, Value value, int distance) {
  using namespace ffnbench::emulation;
  struct Lane {
    Value given;
    int distance;
    Value received;
  } own{value, distance, {}};
  if (mask != ~0U) trap(cudaErrorNotSupported, "only shuffles of whole warps are emulated");
  run_in_warp(
      [](const WarpOperands& lanes) {
        for (int i = 0; i < kWarpLanes; ++i) {
          Lane& lane = *static_cast<Lane*>(lanes[i]);
          lane.received = static_cast<Lane*>(lanes.at(i ^ lane.distance))->given;
        }
      },
      &own);
  return own.received;
}

inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }

inline int __float2int_rn(float value) {
  return std::isnan(value) ? 0 : static_cast<int>(std::clamp<double>(std::nearbyint(value), INT32_MIN, INT32_MAX));
}

// It gives zero for a divisor past 2¹²⁶.
inline float __fdividef(float value, float divisor) {
  return std::abs(divisor) > 0x1p126F ? value * 0 : value / divisor;
}

#define __expf expf  // glibc declares one, and exports none
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

using std::max;
using std::min;
