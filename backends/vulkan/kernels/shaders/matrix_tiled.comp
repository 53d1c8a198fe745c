// A projection for many tokens, bound by the matrix units. Weights go straight to registers, one step ahead; only the
// tokens are staged, in two shared buffers. Each subgroup takes its own weight rows and all of the tile's tokens, which
// are padded to a whole tile. With kSplits > 1, y is f32 partial sums, [split][token][output], for elementwise.comp.
//
// On an H100 the largest tile leaves only a handful of registers free, and harmless-looking reorderings of `multiply`
// have moved its speed by 20%. Change that function only with a timing in hand.
#version 460
#include "common.glsl"
#include "matrices.glsl"
#include "values.glsl"

const uint kRowTiles = kTileRows / kSubgroups / kMatrixRows;
const uint kTokenTiles = kTileTokens / kMatrixTokens;
const uint kDepth = kStep / kMatrixDepth;
// In vectors. Sums in int8 leave before the gate is applied, and so are twice as many.
const uint kWidth = kStep / 8, kPitch = kWidth + kPadding, kStage = kTileTokens * kPitch;
const uint kOutWidth = (kHasRowScales ? kTileRows : kTileOutputs) / kSubgroups / kVectorWords;
const uint kOutPitch = kOutWidth + kPadding, kOutSlot = kMatrixTokens * kOutPitch;
const uint kCopies = kTileTokens * kWidth / kThreads, kCopyRows = kThreads / kWidth;

shared Vector staged[2 * kStage > kSubgroups * kOutSlot ? 2 * kStage : kSubgroups * kOutSlot];

SumMatrix sums[kRowTiles][kTokenTiles];
// Two sets take turns: with one, the compiler copies registers in mid-step and so waits for the loads.
Vector weight_bits[2][kDepth][kRowTiles];
WeightMatrix weight_tiles[2][kDepth][kRowTiles];
Vector copies[kCopies];

void fetch_inputs(uint token, uint k) {
  const uint row = token + gl_LocalInvocationIndex / kWidth;
  Elements cursor = elements_at(x, row * kRowVectors + gl_LocalInvocationIndex % kWidth + k / 8);
  [[unroll]] for (uint c = 0; c < kCopies; ++c) copies[c] = cursor.at[c * kCopyRows * kRowVectors];
}

void stage_inputs(uint set) {
  const uint at = set * kStage + gl_LocalInvocationIndex / kWidth * kPitch + gl_LocalInvocationIndex % kWidth;
  [[unroll]] for (uint c = 0; c < kCopies; ++c) staged[at + c * kCopyRows * kPitch] = copies[c];
}

void fetch_weights(uint set, uint first_output, uint k) {
  [[unroll]] for (uint i = 0; i < kDepth; ++i) {
    [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
      fetch(cursor_at(first_output, k), r, i, weight_bits[set][i][r], weight_tiles[set][i][r]);
    }
  }
}

// Sums in f32 start from the bias: a stride of zero gives every token the same column.
void start_sums(uint first_output, uint split) {
  [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
    SumMatrix start = SumMatrix(0);
#ifndef INT8
    if (has_bias() && split == 0) {
      coopMatLoad(start, bias.at, r % kParts * outputs + first_output + r / kParts * kMatrixRows, 0, kColumnMajor);
    }
#endif
    [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) sums[r][t] = start;
  }
}

void multiply(uint token, uint first_output, uint split) {
  const uint begin = split * (kInputs / kSplits), last = begin + kInputs / kSplits - kStep;
  fetch_inputs(token, begin);
  fetch_weights(0, first_output, begin);
  stage_inputs(0);
  fetch_inputs(token, begin + kStep);
  [[dont_unroll]] for (uint done = 0; done < kInputs / kSplits; done += 2 * kStep) {
    [[unroll]] for (uint set = 0; set < 2; ++set) {
      const uint k = begin + done + set * kStep;
      barrier();
      stage_inputs(1 - set);
      subgroupBarrier();  // for speed only: keeps the new loads behind the wait for the old ones
      fetch_inputs(token, min(k + 2 * kStep, last));
      fetch_weights(1 - set, first_output, min(k + kStep, last));
      [[unroll]] for (uint i = 0; i < kDepth; ++i) {
        [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
          InputMatrix inputs;
          coopMatLoad(inputs, staged, set * kStage + t * kMatrixTokens * kPitch + i * kMatrixDepth / 8, kPitch, kColumnMajor);
          [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
            sums[r][t] = coopMatMulAdd(operand(weight_bits[set][i][r], weight_tiles[set][i][r]), inputs, sums[r][t]);
          }
        }
      }
    }
  }
  barrier();
}

#ifdef INT8

// The sums pass through shared memory, where each one's row and token, and so its scales, are known.
void store(uint token, uint first_output, uint split) {
  const uint slot = gl_SubgroupID * kOutSlot;
  const uint kOwnOutputs = kTileOutputs / kSubgroups, kPairs = kOwnOutputs / 2;
  [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
    [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
      const uint row = r % kParts * kOwnOutputs + r / kParts * kMatrixRows;
      coopMatStore(sums[r][t], staged, slot + row / 2, kOutPitch, kColumnMajor);
    }
    subgroupBarrier();
    for (uint i = gl_SubgroupInvocationID; i < kMatrixTokens * kPairs; i += kLanes) {
      const uint at = slot + i / kPairs * kOutPitch + i % kPairs;
      const vec2 pair[2] = {vec2(ivec2(staged[at])), vec2(ivec2(staged[at + (kParts - 1) * kPairs]))};
      finish_pair(token + t * kMatrixTokens + i / kPairs, first_output + i % kPairs * 2, pair);
    }
    subgroupBarrier();
  }
}

#else

// The sums are [row][token]. They turn around in shared memory, so that they leave 16 bytes at a time.
void store_outputs(uint offset) {
  const uint slot = gl_SubgroupID * kOutSlot;
  const uint kVectors = kOutWidth / 2;  // that a token's outputs take once narrowed
  [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
    [[unroll]] for (uint r = 0; r < kRowTiles; r += kParts) {
      SumMatrix tile = sums[r][t];
      [[unroll]] for (int e = 0; e < tile.length(); ++e) {
        tile[e] = activate(tile[e]) * (kParts == 2 ? gated_value(sums[r + kParts - 1][t][e]) : 1);
      }
      coopMatStore(tile, staged, slot + r / kParts * kMatrixRows / 4, kOutPitch, kColumnMajor);
    }
    subgroupBarrier();
    for (uint i = gl_SubgroupInvocationID; i < kMatrixTokens * kVectors; i += kLanes) {
      const uint token = i / kVectors, at = slot + token * kOutPitch + i % kVectors * 2;
      y.at[(offset + (t * kMatrixTokens + token) * stride) / 8 + i % kVectors] =
          narrow(uintBitsToFloat(staged[at]), uintBitsToFloat(staged[at + 1]));
    }
    subgroupBarrier();
  }
}

void store_partial_sums(uint offset) {
  [[unroll]] for (uint t = 0; t < kTokenTiles; ++t) {
    [[unroll]] for (uint r = 0; r < kRowTiles; ++r) {
      coopMatStore(sums[r][t], Floats(y).at, offset + t * kMatrixTokens * stride + r * kMatrixRows, stride, kColumnMajor);
    }
  }
}

void store(uint token, uint first_output, uint split) {
  const uint offset = (split * tokens + token) * stride + first_output;
  if (kSplits == 1) {
    store_outputs(offset);
  } else {
    store_partial_sums(offset);
  }
}

#endif

void main() {
  const uint tiles = tokens / kTileTokens * (outputs / kTileOutputs);
  const uint split = kSplits == 1 ? 0 : group_index() / tiles;
  const uvec2 origin = tile_origin(group_index() - split * tiles);
  const uint first_output = origin.y + gl_SubgroupID * (kTileOutputs / kSubgroups);
  start_sums(first_output, split);
  multiply(origin.x, first_output, split);
  store(origin.x, first_output, split);
}
