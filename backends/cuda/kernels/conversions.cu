// What a quantised product may need before it starts: its tokens as codes, or its weights in f16. Bound by memory.

#include <cuda_fp8.h>

#include "cuda/kernels/kernels.h"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/ptx.cuh"
#include "cuda/kernels/values.cuh"
#include "formats/quantise.h"
#include "support/integers.h"

namespace ffnbench::cuda {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kUnpackThreads = 256;

struct Tokens {
  const __half* values;
  std::uint8_t* codes;
  float* scales;
  int width;
  int real_width;  // what lies past it need not be zero, and must not set the scale
};

// A block for each token. It reads the token twice, the second time from the cache.
template <Format kFormat>
__global__ void __launch_bounds__(kMostThreads) quantise(Tokens a) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const int start = blockIdx.x * a.width;
  const auto each_packet = [&](auto visit) {
    for (int first = threadIdx.x * 8; first < a.width; first += blockDim.x * 8) {
      float values[8];
      load_values(values, a.values + start + first);
#pragma unroll
      for (int i = 0; i < 8; ++i) values[i] = first + i < a.real_width ? values[i] : 0;
      visit(first, values);
    }
  };

  unsigned bits = 0;  // non-negative floats compare as their bit patterns do, and this maximum keeps a NaN
  each_packet([&](int /*first*/, const float (&values)[8]) {
#pragma unroll
    for (const float value : values) bits = max(bits, __float_as_uint(fabsf(value)));
  });
  for (int distance = 16; distance > 0; distance /= 2) bits = max(bits, __shfl_xor_sync(~0U, bits, distance));
  auto& of_warp = shared_memory<unsigned[kMostThreads / 32]>();
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = bits;
  __syncthreads();
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) bits = max(bits, of_warp[warp]);

  const float largest = __uint_as_float(bits);
  const float factor = largest == 0 ? 0 : largest_code(kFormat) / largest;
  if (threadIdx.x == 0) a.scales[blockIdx.x] = largest / largest_code(kFormat);
  each_packet([&](int first, const float (&values)[8]) {
    Packet<std::uint8_t, 8> codes;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      codes.elements[i] = kFormat == Format::fp8 ? __nv_cvt_float_to_fp8(values[i] * factor, __NV_SATFINITE, __NV_E4M3)
                                                 : __float2int_rn(values[i] * factor);
    }
    *reinterpret_cast<Packet<std::uint8_t, 8>*>(a.codes + start + first) = codes;
  });
}

struct Fragments {
  const uint4* codes;
  const std::byte* scales;
  uint4* rows;
  std::int64_t all_steps;
  int steps;  // of one tile
};

// A warp for each step of a tile. A lane writes its inputs of rows r and r + 8, 16 bytes at a time.
template <Format kFormat>
__global__ void __launch_bounds__(kUnpackThreads) unpack(Fragments a) {
  constexpr int kBits = bits_of(kFormat);
  constexpr int kPairs = 16 / kBits;    // in a word
  constexpr int kVectors = kPairs / 2;  // that a lane's two words become
  const int lane = threadIdx.x % 32;
  const std::int64_t step = (std::int64_t{blockIdx.x} * kUnpackThreads + threadIdx.x) / 32;
  if (step >= a.all_steps) return;
  uint4 codes{};
  stream_load(codes, a.codes + step * 32 + lane, true);
  const __half2 scales = *block_scales_at<kFormat>(a.scales, step, lane);
  const unsigned words[2][2] = {{codes.x, codes.z}, {codes.y, codes.w}};
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const __half2 scale = half == 0 ? __low2half2(scales) : __high2half2(scales);
    const auto pair = [&](int i) { return unpack_pair<kBits>(words[half][i / kPairs], i % kPairs, scale); };
    const std::int64_t row = step / a.steps * kPanelRows + half * 8 + lane / 4;
    uint4* to = a.rows + ((row * a.steps + step % a.steps) * 4 + lane % 4) * kVectors;
#pragma unroll
    for (int i = 0; i < kVectors; ++i) to[i] = {pair(4 * i), pair(4 * i + 1), pair(4 * i + 2), pair(4 * i + 3)};
  }
}

}  // namespace

void launch_quantise(const Launch& launch, const Quantising& tokens) {
  const ProjectionShape& shape = launch.shape;
  const Tokens arguments{reinterpret_cast<const __half*>(tokens.values), reinterpret_cast<std::uint8_t*>(tokens.codes),
                         tokens.scales, static_cast<int>(shape.inputs), static_cast<int>(tokens.real_inputs)};
  // Few tokens cannot fill the card, so each takes as many threads as it can use.
  const std::int64_t most_threads = shape.tokens <= launch.card.multiprocessors ? kMostThreads : kMostThreads / 4;
  const auto threads = static_cast<int>(std::min(round_up(shape.inputs / 8, 32), most_threads));
  launch_kernel(shape.precision == Precision::fp8 ? quantise<Format::fp8> : quantise<Format::int8>, shape.tokens,
                threads, arguments, launch.stream, launch.may_start_early());
}

void launch_unpack(const Launch& launch, std::byte* rows) {
  const ProjectionShape& shape = launch.shape;
  const std::int64_t steps = shape.row_bytes() / kStepBytes;
  const Fragments arguments{reinterpret_cast<const uint4*>(launch.data.weights), launch.data.scales,
                            reinterpret_cast<uint4*>(rows), shape.weight_rows() / kPanelRows * steps,
                            static_cast<int>(steps)};
  const auto kernel = with_precision(shape.precision, [](auto known) -> void (*)(Fragments) {
    if constexpr (has_block_scales(decltype(known)::value)) return unpack<decltype(known)::value>;
    return nullptr;
  });
  launch_kernel(kernel, ceil_div(arguments.all_steps * 32, kUnpackThreads), kUnpackThreads, arguments, launch.stream);
}

}  // namespace ffnbench::cuda
