// A projection for few tokens, bound by memory. Weights stream straight into cooperative matrices. A workgroup's
// subgroups split the inputs, each staging its own slice of the tokens, and meet in shared memory.
#version 460
#include "common.glsl"
#include "matrices.glsl"
#include "values.glsl"

const uint kRowTiles = kTileRows / kMatrixRows;
const uint kTokenTiles = kTileTokens / kMatrixTokens;
const uint kDepth = kStep / kMatrixDepth;
// In 16-byte vectors; one more for each row spreads the rows over the banks.
const uint kWidth = kStep / 8, kInputPitch = kWidth + 1, kSumPitch = kTileRows / 4 + 1;
const uint kCopies = kTileTokens * kWidth / kLanes, kCopyRows = kLanes / kWidth;
const uint kInputSlot = kTileTokens * kInputPitch, kSumSlot = kMatrixTokens * kSumPitch;
const uint kSlot = kInputSlot > kSumSlot ? kInputSlot : kSumSlot;

shared uvec4 slots[kSubgroups * kSlot];  // for each subgroup: first inputs [token][k], at the end sums [token][row]

SumMatrix sums[kRowTiles][kTokenTiles];

void multiply(uint token, uint first_output) {
  const uint slot = gl_SubgroupID * kSlot;
  const uint copy_row = gl_SubgroupInvocationID / kWidth, copy_column = gl_SubgroupInvocationID % kWidth;
  [[dont_unroll]] for (uint k = gl_SubgroupID * kStep; k < kInputs; k += kSubgroups * kStep) {
    Source cursor = cursor_at(first_output, k);
    Fragment fragments[kDepth][kRowTiles];
    [[unroll]] for (uint i = 0; i < kDepth; ++i) {
      [[unroll]] for (uint r = 0; r < kRowTiles; ++r) fragments[i][r] = fetch(cursor, r, i);
    }
    [[unroll]] for (uint c = 0; c < kCopies; ++c) {
      const uint row = copy_row + c * kCopyRows;  // rows past the last token repeat it
      slots[slot + row * kInputPitch + copy_column] = x.at[min(token + row, tokens - 1) * kRowVectors + k / 8 + copy_column];
    }
    subgroupBarrier();
    [[unroll]] for (uint i = 0; i < kDepth; ++i) {
      [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
        InputMatrix inputs;
        coopMatLoad(inputs, slots, slot + t * kMatrixTokens * kInputPitch + i * kMatrixDepth / 8, kInputPitch, kColumnMajor);
        [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
          sums[r][t] = coopMatMulAdd(operand(fragments[i][r]), inputs, sums[r][t]);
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
      coopMatStore(sums[r][t], slots, gl_SubgroupID * kSlot + row / 4, kSumPitch, kColumnMajor);
    }
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < kMatrixTokens * kPairs; i += kThreads) {
      const uint own_token = i / kPairs, own_output = i % kPairs * 2;
      if (token + t * kMatrixTokens + own_token >= tokens) break;
      vec2 totals[2] = {vec2(0), vec2(0)};
      [[unroll]] for (uint s = 0; s < kSubgroups; ++s) {
        [[unroll]] for (uint part = 0; part < kParts; ++part) {
          const uint at = s * kSlot + own_token * kSumPitch + (part * kTileOutputs + own_output) / 4;
          totals[part] += uintBitsToFloat(uvec2(slots[at][own_output % 4], slots[at][own_output % 4 + 1]));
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
