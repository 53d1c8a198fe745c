// The layouts are those of the PTX manual's "Matrix Fragments", as CUTLASS's mma_traits also state them. With
// r = lane / 4 and q = lane % 4, and a row of either operand as eight 32-bit words:
//   a     word q of row r, word q of row r + 8, word q + 4 of row r, word q + 4 of row r + 8
//   b     words q and q + 4 of column r
//   sums  columns 2q and 2q + 1 of row r, and then of row r + 8

#include "cuda/tests/emulation/tensor_cores.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "cuda/tests/emulation/threads.h"
#include "formats/small_floats.h"
#include "support/vectorised.h"

namespace ffnbench::emulation {
namespace {

using Row = std::array<unsigned, 8>;

struct Lane {
  Operand type;
  void* sums;
  uint4 a;
  uint2 b{};
  const std::byte* shared_b = nullptr;
  std::size_t bytes_along_depth = 0;
  std::size_t bytes_to_next_rows = 0;
};

const Lane& lane_of(const WarpOperands& lanes, int index) { return *static_cast<const Lane*>(lanes[index]); }

template <typename Stored>
void decode_each(const void* stored, std::span<float> values, auto widen) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = widen(static_cast<const Stored*>(stored)[i]);
}

// Adds a · bᵀ to each lane's four sums from `first_sum` on.
FFNBENCH_VECTORISED void multiply(const WarpOperands& lanes, const std::array<Row, 8>& b_rows, int first_sum) {
  const Operand type = lane_of(lanes, 0).type;
  const std::size_t depth = sizeof(Row) / bytes_of(type);
  std::array<Row, 16> a_rows;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    const uint4 a = lane_of(lanes, lane).a;
    a_rows[lane / 4][lane % 4] = a.x;
    a_rows[lane / 4 + 8][lane % 4] = a.y;
    a_rows[lane / 4][lane % 4 + 4] = a.z;
    a_rows[lane / 4 + 8][lane % 4 + 4] = a.w;
  }
  std::array<float, 16 * sizeof(Row)> a;
  std::array<float, 8 * sizeof(Row)> b;
  decode(type, a_rows.data(), {a.data(), 16 * depth});
  decode(type, b_rows.data(), {b.data(), 8 * depth});
  using Columns [[gnu::vector_size(32)]] = float;
  std::array<std::array<float, 8>, 16> products;  // exact for s8, whose sums of 32 stay under 2²⁴
  Columns totals[16] = {};
  for (std::size_t k = 0; k < depth; ++k) {
    Columns right;
    for (std::size_t column = 0; column < 8; ++column) right[column] = b[column * depth + k];
    for (std::size_t row = 0; row < 16; ++row) totals[row] += a[row * depth + k] * right;
  }
  std::memcpy(products.data(), totals, sizeof(totals));

  // The sums of fp8 keep 13 bits after the point on Ada, and in Hopper's `wgmma`.
  const bool is_short = type == Operand::e4m3 && (model().capability == 89 || lane_of(lanes, 0).shared_b != nullptr);
  const unsigned kept_bits = is_short ? ~0x3FFU : ~0U;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    for (int i = 0; i < 4; ++i) {
      const float product = products[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2];
      unsigned& sum = static_cast<unsigned*>(lane_of(lanes, lane).sums)[first_sum + i];
      sum = type == Operand::s8 ? sum + static_cast<int>(product)
                                : std::bit_cast<unsigned>(std::bit_cast<float>(sum) + product) & kept_bits;
    }
  }
}

void multiply_registers(const WarpOperands& lanes) {
  std::array<Row, 8> b_rows;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    b_rows[lane / 4][lane % 4] = lane_of(lanes, lane).b.x;
    b_rows[lane / 4][lane % 4 + 4] = lane_of(lanes, lane).b.y;
  }
  multiply(lanes, b_rows, 0);
}

// Shared memory holds blocks of 8 rows by 16 bytes.
void multiply_shared(const WarpOperands& lanes) {
  const Lane& first = lane_of(lanes, 0);
  for (int block = 0; block < 16; ++block) {
    std::array<Row, 8> b_rows;
    for (std::size_t i = 0; i < 16; ++i) {
      std::memcpy(&b_rows[i % 8][i / 8 * 4],
                  first.shared_b + block * first.bytes_to_next_rows + i / 8 * first.bytes_along_depth + i % 8 * 16, 16);
    }
    multiply(lanes, b_rows, 4 * block);
  }
}

FFNBENCH_VECTORISED void decode_any(Operand type, const void* stored, std::span<float> values) {
  switch (type) {
    case Operand::f32: return decode_each<float>(stored, values, [](float value) { return value; });
    case Operand::tf32:
      return decode_each<unsigned>(stored, values, [](unsigned bits) { return std::bit_cast<float>(bits & ~0x1FFFU); });
    case Operand::f16:
      return decode_each<std::uint16_t>(stored, values, [](std::uint16_t bits) { return from_f16(bits); });
    case Operand::bf16:
      return decode_each<std::uint16_t>(stored, values, [](std::uint16_t bits) { return from_bf16(bits); });
    case Operand::s8:
      return decode_each<std::int8_t>(stored, values, [](std::int8_t code) { return static_cast<float>(code); });
    case Operand::e4m3:
      return decode_each<std::uint8_t>(stored, values, [](std::uint8_t bits) {
        return std::bit_cast<float>(
            blend((bits & 0x7F) == 0x7F, 0x7FC00000, std::bit_cast<std::uint32_t>(from_e4m3(bits))));
      });
  }
}

}  // namespace

void decode(Operand type, const void* stored, std::span<float> values) { decode_any(type, stored, values); }

void mma(Operand type, void* sums, uint4 a, uint2 b) {
  if (model().capability < (type == Operand::e4m3 ? 89 : 80))
    trap(cudaErrorIllegalInstruction, "this card has no such mma");
  Lane lane{type, sums, a, b};
  run_in_warp(multiply_registers, &lane);
}

void warpgroup_mma(Operand type, void* sums, uint4 a, const void* b, std::size_t bytes_along_depth,
                   std::size_t bytes_to_next_rows) {
  if (model().capability != 90 || blockDim.x % (4 * kWarpLanes) != 0) {
    trap(cudaErrorIllegalInstruction, "wgmma needs sm_90a, and whole groups of four warps");
  }
  Lane lane{type, sums, a, {}, static_cast<const std::byte*>(b), bytes_along_depth, bytes_to_next_rows};
  run_in_warp(multiply_shared, &lane);
}

}  // namespace ffnbench::emulation
