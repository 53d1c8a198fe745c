#include <gtest/gtest.h>

#include <vector>

#include "cpu/kernels/highway/allowed_kernels.h"
#include "operands/matrix.h"

// One running sum in f32 would miss its bound at about half a million terms. At 2²⁴, adding 1 changes it no more.
namespace ffnbench::cpu {
namespace {

constexpr float kStalled = 0x1p24F;
constexpr std::int64_t kRoom = 4096;  // floats, for any operand here

Matrix filled_with(float value) {
  Matrix matrix(NumberFormat::f32, 1, kRoom);
  matrix.write(0, std::vector<float>(kRoom, value));
  return matrix;
}

float* floats_of(Matrix& matrix) { return reinterpret_cast<float*>(matrix.data()); }

class LongSums : public testing::Test {
 protected:
  RowKernels rows = training_row_kernels(NumberFormat::f32);
  Matrix ones = filled_with(1);
  Matrix sums = filled_with(kStalled);
};

TEST_F(LongSums, OfABiasGradient) {
  rows.sum_columns({.values = ones.data(), .stride = 0, .tokens = (1 << 24) + 2048}, sums.data());
  EXPECT_EQ(floats_of(sums)[0], kStalled + 2048);
}

TEST_F(LongSums, OfAWeightGradient) {
  rows.weight_gradient({ones.data(), ones.data(), 32, 1, 0, floats_of(sums), true, nullptr, 0, false, nullptr});
  EXPECT_EQ(floats_of(sums)[0], kStalled + 32);
}

TEST_F(LongSums, OfEachProduct) {
  Prefetch prefetcher{ones.data(), 1, 0};
  const TileArgs tile{ones.data(), 0, 32, 32, ones.data(), floats_of(sums), 0, 1, true, &prefetcher};
  rows.along_rows[0](tile);
  rows.down_columns[0](tile);
  training_kernels(NumberFormat::f32)
      .multiply[0]({{ones.data(), ones.data()}, ones.data(), 1, floats_of(sums), true, {ones.data(), ones.data()}, 0});
  EXPECT_EQ(floats_of(sums)[0], kStalled + 3 * 32);
}

}  // namespace
}  // namespace ffnbench::cpu
