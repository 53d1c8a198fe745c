// kTileRows × kTileTokens matrix products in each subgroup, `tokens` times over, on random values from x. Each
// subgroup writes the sum of them all to y, as one column-major matrix.
#version 460
#include "common.glsl"
#include "matrices.glsl"

void main() {
  const uint kApart = 512;  // vectors between two operands: more than any matrix takes
  Elements values = elements_at(x, 0);
  WeightMatrix left[kTileRows];
  InputMatrix right[kTileTokens];
  SumMatrix sums[kTileRows * kTileTokens];
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) coopMatLoad(left[r], values.at, r * kApart, kMatrixDepth / 8, kRowMajor);
  [[unroll]] for (uint t = 0; t < kTileTokens; ++t) {
    coopMatLoad(right[t], values.at, (kTileRows + t) * kApart, kMatrixDepth / 8, kColumnMajor);
  }
  [[unroll]] for (uint s = 0; s < kTileRows * kTileTokens; ++s) sums[s] = SumMatrix(0);
  for (uint round = 0; round < tokens; ++round) {
    [[unroll]] for (uint s = 0; s < kTileRows * kTileTokens; ++s) {
      sums[s] = coopMatMulAdd(left[s / kTileTokens], right[s % kTileTokens], sums[s]);
    }
  }
  SumMatrix total = sums[0];
  [[unroll]] for (uint s = 1; s < kTileRows * kTileTokens; ++s) total += sums[s];
  const uint first = (group_index() * kSubgroups + gl_SubgroupID) * kMatrixRows * kMatrixTokens;
  coopMatStore(total, Words(y).at, first, kMatrixRows, kColumnMajor);
}
