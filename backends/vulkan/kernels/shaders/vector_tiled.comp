// A projection for many tokens without cooperative matrices, bound by arithmetic. Both operands pass through shared
// memory as units, kStep inputs at a time, while the next step's loads are in flight. The threads stand in a grid
// kAcross wide, and each sums a block of adjacent weight rows by tokens in registers. Weights are row-major, with gate
// and up rows alternating.
#version 460
#include "common.glsl"
#include "values.glsl"
#include "vectors.glsl"

const uint kAcross = 16, kDown = (kThreads + kAcross - 1) / kAcross;
const uint kOwnRows = kTileRows / kAcross, kOwnTokens = kTileTokens / kDown;
const uint kUnits = kStep / kUnitValues;
const uint kWeightWidth = kUnits / kWeightUnits, kInputWidth = kUnits / kInputUnits;  // stored vectors in a row's step
const uint kPitch = kUnits + 1;  // odd, so that adjacent rows fall in different banks
const uint kWeightCopies = (kTileRows * kWeightWidth + kThreads - 1) / kThreads;
const uint kInputCopies = (kTileTokens * kInputWidth + kThreads - 1) / kThreads;

// Thread i's r-th row is at r·kAcross + i, so that the threads of a subgroup read adjacent rows.
shared uvec4 staged_weights[kTileRows * kPitch];
shared uvec4 staged_inputs[kTileTokens * kPitch];

Loaded weight_copies[kWeightCopies];
uvec4 input_copies[kInputCopies];
float sums[kOwnTokens][kOwnRows];

void fetch(uvec2 origin, uint step) {
  [[unroll]] for (uint c = 0; c < kWeightCopies; ++c) {
    const uint place = (gl_LocalInvocationIndex + c * kThreads) / kWeightWidth;
    const uint row = origin.y * kParts + place % kAcross * kOwnRows + place / kAcross;
    const uint column = step * kWeightWidth + gl_LocalInvocationIndex % kWeightWidth;
    if (place < kTileRows) weight_copies[c] = load_weights(weights, 0, row * kWeightVectors + column);
  }
  [[unroll]] for (uint c = 0; c < kInputCopies; ++c) {
    const uint place = (gl_LocalInvocationIndex + c * kThreads) / kInputWidth;
    const uint column = step * kInputWidth + gl_LocalInvocationIndex % kInputWidth;
    if (place < kTileTokens) input_copies[c] = x.at[min(origin.x + place, tokens - 1) * kInputVectors + column];
  }
}

void stage() {
  [[unroll]] for (uint c = 0; c < kWeightCopies; ++c) {
    const uint place = (gl_LocalInvocationIndex + c * kThreads) / kWeightWidth;
    const uint at = place * kPitch + gl_LocalInvocationIndex % kWeightWidth * kWeightUnits;
    [[unroll]] for (uint unit = 0; unit < kWeightUnits; ++unit) {
      if (place < kTileRows) staged_weights[at + unit] = weight_unit(weight_copies[c], unit);
    }
  }
  [[unroll]] for (uint c = 0; c < kInputCopies; ++c) {
    const uint place = (gl_LocalInvocationIndex + c * kThreads) / kInputWidth;
    const uint at = place * kPitch + gl_LocalInvocationIndex % kInputWidth * kInputUnits;
    [[unroll]] for (uint unit = 0; unit < kInputUnits; ++unit) {
      if (place < kTileTokens) staged_inputs[at + unit] = input_unit(input_copies[c], unit);
    }
  }
}

void multiply(uint across, uint down) {
  [[unroll]] for (uint column = 0; column < kUnits; ++column) {
    uvec4 rows[kOwnRows];
    [[unroll]] for (uint r = 0; r < kOwnRows; ++r) rows[r] = staged_weights[(r * kAcross + across) * kPitch + column];
    [[unroll]] for (uint t = 0; t < kOwnTokens; ++t) {
      const uvec4 inputs = staged_inputs[(t * kDown + down) * kPitch + column];
      [[unroll]] for (uint r = 0; r < kOwnRows; ++r) sums[t][r] = add_products(rows[r], inputs, sums[t][r]);
    }
  }
}

void main() {
  const uvec2 origin = tile_origin(group_index());
  const uint across = gl_LocalInvocationIndex % kAcross, down = gl_LocalInvocationIndex / kAcross;
  [[unroll]] for (uint t = 0; t < kOwnTokens; ++t) {
    [[unroll]] for (uint r = 0; r < kOwnRows; ++r) sums[t][r] = 0;
  }
  fetch(origin, 0);
  [[dont_unroll]] for (uint next = 1; next <= kInputs / kStep; ++next) {
    stage();
    barrier();
    if (next < kInputs / kStep) fetch(origin, next);
    multiply(across, down);
    barrier();
  }

  [[unroll]] for (uint t = 0; t < kOwnTokens; ++t) {
    const uint token = origin.x + t * kDown + down;
    if (token >= tokens) break;
    [[unroll]] for (uint r = 0; r < kOwnRows; r += 2 * kParts) {
      const vec2 pair[2] = {vec2(sums[t][r], sums[t][r + kParts]), vec2(sums[t][r + kParts - 1], sums[t][r + 2 * kParts - 1])};
      finish_pair(token, origin.y + (across * kOwnRows + r) / kParts, pair);
    }
  }
}
