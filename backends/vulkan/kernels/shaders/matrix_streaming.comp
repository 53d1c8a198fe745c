// A projection for few tokens, bound by memory. Weights stream straight into cooperative matrices. A workgroup's
// subgroups split the inputs, each staging its own slice of the tokens, and meet in shared memory. Weights in a block
// format are staged too, as f16, since only a matrix that is loaded from memory has its rows in known places.
#version 460
#include "common.glsl"
#include "matrices.glsl"
#include "values.glsl"

const uint kRowTiles = kTileRows / kMatrixRows;
const uint kTokenTiles = kTileTokens / kMatrixTokens;
const uint kDepth = kStep / kMatrixDepth;
// In vectors.
const uint kWidth = kStep / 8, kPitch = kWidth + kPadding, kSumPitch = kTileRows / kVectorWords + kPadding;
const uint kCopies = kTileTokens * kWidth / kLanes, kCopyRows = kLanes / kWidth;
const uint kInputSlot = (kTileTokens + (kHasBlockScales ? kTileRows : 0)) * kPitch, kSumSlot = kMatrixTokens * kSumPitch;
const uint kSlot = kInputSlot > kSumSlot ? kInputSlot : kSumSlot;

// For each subgroup: first inputs [token][k] and any weights [row][k], and at the end sums [token][row].
shared Vector slots[kSubgroups * kSlot];

SumMatrix sums[kRowTiles][kTokenTiles];

#ifdef F16

const uint kBlockVectors = kWeightBits / 4;
const uint kCodeCopies = kHasBlockScales ? kTileRows * (kStep / kQuantBlockSize) * kBlockVectors / kLanes : 1;
uvec4 codes[kCodeCopies];
float code_scales[kCodeCopies];

// The row of the tile, and the input of the step, that a lane's copy starts at.
uvec2 place_of_copy(uint c) {
  const uint i = gl_SubgroupInvocationID + c * kLanes;
  return uvec2(i / kBlockVectors % kTileRows, i / kBlockVectors / kTileRows * kQuantBlockSize + i % kBlockVectors * (kQuantBlockSize / 2));
}

void fetch_codes(uint first_output, uint k) {
  [[unroll]] for (uint c = 0; c < kCodeCopies; ++c) {
    const uvec2 place = place_of_copy(c);
    const uint r = place.x / kMatrixRows;
    const uint block = block_at(first_output / kMatrixRows + r / kParts, r % kParts, place.x % kMatrixRows, k + place.y);
    codes[c] = weights.at[block * kBlockVectors + gl_SubgroupInvocationID % kBlockVectors];
    code_scales[c] = block_scale(block);
  }
}

void stage_codes(uint start) {
  [[unroll]] for (uint c = 0; c < kCodeCopies; ++c) {
    const uvec2 place = place_of_copy(c);
    [[unroll]] for (uint i = 0; i < 4 / kBlockVectors; ++i) {
      const uvec2 words = uvec2(codes[c][i * kBlockVectors], codes[c][(i + 1) * kBlockVectors - 1]);
      slots[start + place.x * kPitch + place.y / 8 + i] = unpack_eight(words, code_scales[c]);
    }
  }
}

#else  // block formats are multiplied in f16 only

void fetch_codes(uint first_output, uint k) {}
void stage_codes(uint start) {}

#endif

void multiply(uint token, uint first_output) {
  const uint kStride = kSubgroups * kStep;
  const uint slot = gl_SubgroupID * kSlot, weight_slot = slot + kTileTokens * kPitch;
  const uint copy_row = gl_SubgroupInvocationID / kWidth, copy_column = gl_SubgroupInvocationID % kWidth;
  if (kHasBlockScales && gl_SubgroupID * kStep < kInputs) fetch_codes(first_output, gl_SubgroupID * kStep);
  [[dont_unroll]] for (uint k = gl_SubgroupID * kStep; k < kInputs; k += kStride) {
    Vector tile_bits[kDepth][kRowTiles];
    WeightMatrix tiles[kDepth][kRowTiles];
    if (kHasBlockScales) {
      stage_codes(weight_slot);
      if (k + kStride < kInputs) fetch_codes(first_output, k + kStride);
    } else {
      Elements cursor = cursor_at(first_output, k);
      [[unroll]] for (uint i = 0; i < kDepth; ++i) {
        [[unroll]] for (uint r = 0; r < kRowTiles; ++r) fetch(cursor, r, i, tile_bits[i][r], tiles[i][r]);
      }
    }
    [[unroll]] for (uint c = 0; c < kCopies; ++c) {
      const uint row = copy_row + c * kCopyRows;  // rows past the last token repeat it
      slots[slot + row * kPitch + copy_column] =
          elements_at(x, 0).at[min(token + row, tokens - 1) * kRowVectors + k / 8 + copy_column];
    }
    subgroupBarrier();
    [[unroll]] for (uint i = 0; i < kDepth; ++i) {
      const uint column = i * kMatrixDepth / 8;
      [[unroll]] for (uint r = 0; kHasBlockScales && r < kRowTiles; ++r) {
        WeightMatrix staged;
        coopMatLoad(staged, slots, weight_slot + r * kMatrixRows * kPitch + column, kPitch, kRowMajor);
        tiles[i][r] = staged;
      }
      [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
        InputMatrix inputs;
        coopMatLoad(inputs, slots, slot + t * kMatrixTokens * kPitch + column, kPitch, kColumnMajor);
        [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
          sums[r][t] = coopMatMulAdd(operand(tile_bits[i][r], tiles[i][r]), inputs, sums[r][t]);
        }
      }
    }
    subgroupBarrier();
  }
}

void add_and_store(uint token, uint first_output) {
  const uint kPairs = kTileOutputs / 2;
  [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
    if (t > 0) barrier();
    [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
      const uint row = r % kParts * kTileOutputs + r / kParts * kMatrixRows;
      coopMatStore(sums[r][t], slots, gl_SubgroupID * kSlot + row / kVectorWords, kSumPitch, kColumnMajor);
    }
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < kMatrixTokens * kPairs; i += kThreads) {
      const uint own_token = i / kPairs, own_output = i % kPairs * 2;
      if (token + t * kMatrixTokens + own_token >= tokens) break;
      vec2 totals[2] = {vec2(0), vec2(0)};
      [[unroll]] for (uint s = 0; s < kSubgroups; ++s) {
        [[unroll]] for (uint part = 0; part < kParts; ++part) {
          const uint at = s * kSlot + own_token * kSumPitch + (part * kTileOutputs + own_output) / kVectorWords;
          totals[part] += vec2(sum_in(slots[at][own_output % kVectorWords]), sum_in(slots[at][own_output % kVectorWords + 1]));
        }
      }
      finish_pair(token + t * kMatrixTokens + own_token, first_output + own_output, totals);
    }
  }
}

void main() {
  const uint token_tiles = ceil_div(tokens, kTileTokens);
  const uint token = group_index() % token_tiles * kTileTokens;
  const uint first_output = group_index() / token_tiles * kTileOutputs;
  [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
    [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) sums[r][t] = SumMatrix(0);
  }
  multiply(token, first_output);
  add_and_store(token, first_output);
}
