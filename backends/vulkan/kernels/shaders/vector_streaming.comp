// A projection for few tokens without cooperative matrices, bound by memory. Weights are row-major, with gate and up
// rows alternating. A workgroup's threads stride along kTileRows rows at once, 16 bytes of each at a time, and add
// their sums within subgroups and then through shared memory.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
#include "values.glsl"
#include "vectors.glsl"

shared float partial[kSubgroups][kTileTokens][kTileRows];

float sums[kTileTokens][kTileRows];

void multiply(uint token, uint first_row) {
  [[dont_unroll]] for (uint vector = gl_LocalInvocationIndex; vector < kWeightVectors; vector += kThreads) {
    const uint start = first_row * kWeightVectors + vector;
    Source cursor = advance(weights, start);
    Loaded loaded[kTileRows];
    [[unroll]] for (uint r = 0; r < kTileRows; ++r) loaded[r] = load_weights(cursor, start, r * kWeightVectors);
    [[unroll]] for (uint unit = 0; unit < kWeightUnits; ++unit) {
      [[unroll]] for (uint t = 0; t < kTileTokens; ++t) {
        const uint own = min(token + t, tokens - 1);  // past the last token, repeat it
        Source inputs = advance(x, own * kInputVectors + vector * (kWeightUnits / kInputUnits));
        const uvec4 right = input_unit(inputs.at[unit / kInputUnits], unit % kInputUnits);
        [[unroll]] for (uint r = 0; r < kTileRows; ++r) {
          sums[t][r] = add_products(weight_unit(loaded[r], unit), right, sums[t][r]);
        }
      }
    }
  }
}

void main() {
  const uint token_tiles = ceil_div(tokens, kTileTokens);
  const uint token = group_index() % token_tiles * kTileTokens;
  const uint first_output = group_index() / token_tiles * kTileOutputs;
  [[unroll]] for (uint t = 0; t < kTileTokens; ++t) {
    [[unroll]] for (uint r = 0; r < kTileRows; ++r) sums[t][r] = 0;
  }
  multiply(token, first_output * kParts);

  [[unroll]] for (uint t = 0; t < kTileTokens; ++t) {
    [[unroll]] for (uint r = 0; r < kTileRows; ++r) {
      const float total = subgroupAdd(sums[t][r]);
      if (subgroupElect()) partial[gl_SubgroupID][t][r] = total;
    }
  }
  barrier();
  const uint kPairs = kTileOutputs / 2;
  for (uint i = gl_LocalInvocationIndex; i < min(kTileTokens, tokens - token) * kPairs; i += kThreads) {
    const uint t = i / kPairs, own_output = i % kPairs * 2;
    vec2 totals[2] = {vec2(0), vec2(0)};
    [[unroll]] for (uint s = 0; s < kSubgroups; ++s) {
      [[unroll]] for (uint part = 0; part < kParts; ++part) {
        totals[part] += vec2(partial[s][t][own_output * kParts + part], partial[s][t][(own_output + 1) * kParts + part]);
      }
    }
    finish_pair(token + t, first_output + own_output, totals);
  }
}
