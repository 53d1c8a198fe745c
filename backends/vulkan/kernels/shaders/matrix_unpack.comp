// Unpacks weights in a block format into tiles of f16 in y, for the tiled shader: kStep tiles for each subgroup.
#version 460
#include "common.glsl"
#include "matrices.glsl"

shared uvec4 tiles[kSubgroups * kStep * kTileVectors];

uvec4 unpacked(uint tile, uint vector) {
  const uint kAlong = kInputs / kMatrixDepth, kWidth = kMatrixDepth / 8, kWords = kWeightBits / 4;
  const uint k = tile / kParts % kAlong * kMatrixDepth + vector % kWidth * 8;
  const uint block = block_at(tile / kParts / kAlong, tile % kParts, vector / kWidth, k);
  const uint word = (block * (kQuantBlockSize / 8) + k % kQuantBlockSize / 8) * kWords;
  Words codes = Words(uint64_t(weights));
  return unpack_eight(uvec2(codes.at[word], codes.at[word + kWords - 1]), block_scale(block));
}

void main() {
  const uint first = (group_index() * kSubgroups + gl_SubgroupID) * kStep, slot = gl_SubgroupID * kStep;
  [[unroll]] for (uint i = 0; i < kStep; ++i) {
    for (uint vector = gl_SubgroupInvocationID; vector < kTileVectors; vector += kLanes) {
      if (kDriverOrder == 0) {
        y.at[(first + i) * kTileVectors + vector] = unpacked(first + i, vector);
      } else {
        tiles[(slot + i) * kTileVectors + vector] = unpacked(first + i, vector);
      }
    }
  }
  if (kDriverOrder == 0) return;
  subgroupBarrier();
  [[unroll]] for (uint i = 0; i < kStep; ++i) {
    WeightMatrix matrix;
    coopMatLoad(matrix, tiles, (slot + i) * kTileVectors, kMatrixDepth / 8, kRowMajor);
    y.at[(first + i) * kTileVectors + gl_SubgroupInvocationID] = lane_bits(matrix);
  }
}
