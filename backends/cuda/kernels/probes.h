#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "formats/formats.h"

// The launchers of the kernels that do nothing but run the card at one of its limits. Each warp leaves a checksum of
// its work.
namespace ffnbench::cuda {

inline constexpr int kProbeThreads = 256;
inline constexpr int kProbeWarps = kProbeThreads / 32;
inline constexpr std::int64_t kBytesReadByWarp = 4096;

// sums[i] is that of the 32-bit words in the i-th kBytesReadByWarp of the data, which fills whole blocks of threads.
void launch_read_probe(const std::byte* data, std::int64_t bytes, std::uint32_t* sums, cudaStream_t stream);

// A multiply probe's operands are two row-major matrices, A and then B, with kOperandRowBytes in a row.
inline constexpr int kOperandRows = 128;
inline constexpr int kOperandRowBytes = 32;

// Every warp sums A · Bᵀ over `rounds`, and leaves the total of the magnitudes of its sums.
struct MultiplyProbe {
  const char* instruction;
  int a_rows;
  int b_rows;
  int depth;  // values in a row that take part
  int rounds;
  void (*launch)(const std::byte* operands, float* totals, std::int64_t blocks, cudaStream_t stream);
};

// fp8's tensor cores may keep only 13 bits of a sum, too few to add much more to it.
constexpr int probe_rounds(Precision precision) { return precision == Precision::fp8 ? 64 : 512; }

MultiplyProbe warp_probe(Precision precision);       // `mma.sync`, or for f32 plain multiply-adds
MultiplyProbe warpgroup_probe(Precision precision);  // Hopper's `wgmma`, in all but f32
MultiplyProbe block_scaled_probe();                  // in fp8, on compute capability 12.0

}  // namespace ffnbench::cuda
