// With kDriverOrder, rewrites row-major weight tiles in y, in place, with each lane's eight elements side by side: one
// subgroup for each tile. Without, writes to y how many elements a lane holds, which only a shader can find out.
#version 460
#include "common.glsl"
#include "matrices.glsl"

void main() {
  WeightMatrix matrix;
  if (kDriverOrder == 0) {
    if (subgroupElect()) Words(y).at[0] = matrix.length();
    return;
  }
  const uint first = group_index() * kTileVectors;
  coopMatLoad(matrix, y.at, first, kMatrixDepth / 8, kRowMajor);
  const uvec4 bits = lane_bits(matrix);
  subgroupBarrier();
  y.at[first + gl_SubgroupInvocationID] = bits;
}
