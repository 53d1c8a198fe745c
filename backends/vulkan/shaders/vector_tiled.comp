// A projection for many tokens without cooperative matrices, bound by the f32 units. Both operands pass through shared
// memory as f32, kStep inputs at a time, while the next step's loads are in flight. The threads stand in a grid
// kAcross wide, and each sums a block of adjacent weight rows by tokens in registers. Weights are row-major, with gate
// and up rows alternating.
#version 460
#include "common.glsl"
#include "values.glsl"

const uint kAcross = 16, kDown = (kThreads + kAcross - 1) / kAcross;
const uint kOwnRows = kTileRows / kAcross, kOwnTokens = kTileTokens / kDown;
const uint kWidth = kStep / (4 * kQuads);  // stored vectors in a row's step
const uint kPitch = kStep / 4 + 1;         // odd, so that adjacent rows fall in different banks
const uint kWeightCopies = (kTileRows * kWidth + kThreads - 1) / kThreads;
const uint kInputCopies = (kTileTokens * kWidth + kThreads - 1) / kThreads;

// Thread i's r-th row is at r·kAcross + i, so that the threads of a subgroup read adjacent rows.
shared vec4 staged_weights[kTileRows * kPitch];
shared vec4 staged_inputs[kTileTokens * kPitch];

uvec4 weight_copies[kWeightCopies];
uvec4 input_copies[kInputCopies];
float sums[kOwnTokens][kOwnRows];

void fetch(uvec2 origin, uint first_vector) {
  const uint column = first_vector + gl_LocalInvocationIndex % kWidth;
  [[unroll]] for (uint c = 0; c < kWeightCopies; ++c) {
    const uint place = (gl_LocalInvocationIndex + c * kThreads) / kWidth;
    const uint row = origin.y * kParts + place % kAcross * kOwnRows + place / kAcross;
    if (place < kTileRows) weight_copies[c] = weights.at[row * kRowVectors + column];
  }
  [[unroll]] for (uint c = 0; c < kInputCopies; ++c) {
    const uint place = (gl_LocalInvocationIndex + c * kThreads) / kWidth;
    if (place < kTileTokens) input_copies[c] = x.at[min(origin.x + place, tokens - 1) * kRowVectors + column];
  }
}

void stage() {
  [[unroll]] for (uint quad = 0; quad < kQuads; ++quad) {
    const uint column = gl_LocalInvocationIndex % kWidth * kQuads + quad;
    [[unroll]] for (uint c = 0; c < kWeightCopies; ++c) {
      const uint place = (gl_LocalInvocationIndex + c * kThreads) / kWidth;
      if (place < kTileRows) staged_weights[place * kPitch + column] = widen(weight_copies[c], quad);
    }
    [[unroll]] for (uint c = 0; c < kInputCopies; ++c) {
      const uint place = (gl_LocalInvocationIndex + c * kThreads) / kWidth;
      if (place < kTileTokens) staged_inputs[place * kPitch + column] = widen(input_copies[c], quad);
    }
  }
}

void multiply(uint across, uint down) {
  [[unroll]] for (uint column = 0; column < kStep / 4; ++column) {
    vec4 rows[kOwnRows];
    [[unroll]] for (uint r = 0; r < kOwnRows; ++r) rows[r] = staged_weights[(r * kAcross + across) * kPitch + column];
    [[unroll]] for (uint t = 0; t < kOwnTokens; ++t) {
      const vec4 inputs = staged_inputs[(t * kDown + down) * kPitch + column];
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
  [[dont_unroll]] for (uint next = kWidth; next <= kRowVectors; next += kWidth) {
    stage();
    barrier();
    if (next < kRowVectors) fetch(origin, next);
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
