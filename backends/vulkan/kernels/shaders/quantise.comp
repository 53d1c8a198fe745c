// Rounds f16 tokens in x to int8 codes in y, with a scale for each: a workgroup for each token. Only the first `outputs`
// of its kInputs values count, since what pads them need not be zero.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
#include "values.glsl"

const uint kVectors = kInputs / 8;

shared uint of_subgroup[kSubgroups];

vec4 load(uint vector, uint quad) {
  const vec4 values = widen(x.at[group_index() * kVectors + vector], quad);
  return mix(vec4(0), values, lessThan(vector * 8 + quad * 4 + uvec4(0, 1, 2, 3), uvec4(outputs)));
}

void main() {
  uvec4 magnitudes = uvec4(0);  // non-negative floats compare as their bits do, and this maximum keeps a NaN
  for (uint vector = gl_LocalInvocationIndex; vector < kVectors; vector += kThreads) {
    [[unroll]] for (uint quad = 0; quad < 2; ++quad) {
      magnitudes = max(magnitudes, floatBitsToUint(load(vector, quad)) & 0x7FFFFFFF);
    }
  }
  uint bits = subgroupMax(max(max(magnitudes.x, magnitudes.y), max(magnitudes.z, magnitudes.w)));
  if (subgroupElect()) of_subgroup[gl_SubgroupID] = bits;
  barrier();
  [[unroll]] for (uint s = 0; s < kSubgroups; ++s) bits = max(bits, of_subgroup[s]);

  const float largest = uintBitsToFloat(bits), factor = bits == 0 ? 0 : 127 / largest;
  if (gl_LocalInvocationIndex == 0) token_scales.at[group_index()] = largest / 127;
  for (uint vector = gl_LocalInvocationIndex; vector < kVectors; vector += kThreads) {
    [[unroll]] for (uint quad = 0; quad < 2; ++quad) {
      const uvec4 codes = uvec4(ivec4(roundEven(load(vector, quad) * factor))) & 0xFF;
      Words(y).at[(group_index() * kVectors + vector) * 2 + quad] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
    }
  }
}
