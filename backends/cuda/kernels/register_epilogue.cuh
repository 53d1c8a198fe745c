#pragma once

#include <cutlass/epilogue/thread/linear_combination.h>

#include <cute/tensor.hpp>
#include <cutlass/epilogue/collective/default_epilogue.hpp>

#include "cuda/kernels/values.cuh"

namespace ffnbench::cuda {

using RowStrides = cute::Stride<std::int64_t, cute::_1, std::int64_t>;

// Only for the types and hooks that a CUTLASS kernel expects of an epilogue.
template <typename Sum>
using StockEpilogue =
    cutlass::epilogue::collective::DefaultEpilogue<float, RowStrides, RowStrides,
                                                   cutlass::epilogue::thread::LinearCombination<float, 1, Sum, float>,
                                                   cutlass::gemm::EpilogueDefault>;

// Scales, bias, activation and gate, straight from the accumulators. A lane holds columns 8j + 2q and 8j + 2q + 1
// (q = lane % 4) of two tokens, and WeightLayout::permuted_rows makes those columns 8 adjacent outputs: one 16-byte
// store, and no shared memory.
template <Precision kPrecision, bool kGated>
struct RegisterEpilogue : StockEpilogue<SumOf<kPrecision>> {
  using Stock = StockEpilogue<SumOf<kPrecision>>;
  using Element = Stored<traits_of(kPrecision).storage>;
  static constexpr bool kScaled = has_row_scales(traits_of(kPrecision).weights);

  struct Arguments : Stock::Arguments {
    const float* row_scales;
    const float* token_scales;
    const Element* bias;
    Element* out;
    int outputs;
    Activation activation;
  };
  using Params = Arguments;

  template <typename Problem>
  static constexpr Params to_underlying_arguments(const Problem&, const Arguments& arguments, void*) {
    return arguments;
  }

  CUTLASS_HOST_DEVICE RegisterEpilogue(const Params& arguments) : Stock(arguments), a(arguments) {}

  template <typename Problem, typename TileShape, typename Coordinate, typename Sums, typename Mma, typename Residue>
  CUTLASS_DEVICE void operator()(Problem problem, TileShape tile, Coordinate at, const Sums& sums, Mma mma, Residue,
                                 int thread, char*) {
    using namespace cute;
    static_assert(decltype(size<2>(sums))::value == 1, "one instruction has to span all of a tile's weight rows");
    constexpr int kPairs = kGated ? 8 : 4;  // column pairs behind 8 outputs
    const auto place = mma.get_thread_slice(thread).partition_C(make_identity_tensor(take<0, 2>(tile)));
    const int first_output = get<1>(at) * (size<1>(tile) / (kGated ? 2 : 1)) + thread % 4 * 8;
    CUTLASS_PRAGMA_UNROLL
    for (int slab = 0; slab < size<1>(sums); ++slab) {
      CUTLASS_PRAGMA_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int token = get<0>(at) * size<0>(tile) + get<0>(place(2 * half, slab, 0));
        CUTLASS_PRAGMA_UNROLL
        for (int span = 0; span < size<0>(sums) / 4 / kPairs; ++span) {
          float values[8];
          float multipliers[8];
          CUTLASS_PRAGMA_UNROLL
          for (int i = 0; i < 8; ++i) {
            const int index = span * kPairs * 4 + half * 2 + (kGated ? i * 4 : i / 2 * 4 + i % 2);
            values[i] = static_cast<float>(sums(index, slab, 0));
            if constexpr (kGated) multipliers[i] = static_cast<float>(sums(index + 1, slab, 0));
          }
          const int output = first_output + span * 32;
          if (token < get<0>(problem) && output < a.outputs) finish(token, output, values, multipliers);
        }
      }
    }
  }

  CUTLASS_DEVICE void finish(int token, int output, float (&values)[8], float (&multipliers)[8]) const {
    const float token_scale = kScaled ? a.token_scales[token] : 1;
    const float* row_scales = kScaled ? a.row_scales : nullptr;
    scale_and_add(values, token_scale, row_scales, a.bias, output);
    activate(a.activation, values);
    if constexpr (kGated) {
      scale_and_add(multipliers, token_scale, row_scales, a.bias, a.outputs + output);
      apply_gates(a.activation, values, multipliers);
    }
    store_values(a.out + std::int64_t{token} * a.outputs + output, values);
  }

  Arguments a;
};

}  // namespace ffnbench::cuda
