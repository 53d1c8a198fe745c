// kTileRows × 4 multiply-adds, or in int8 dot products of four, in each thread, `tokens` times over, on random
// values from x.
#version 460
#extension GL_EXT_integer_dot_product : require
#include "common.glsl"

uvec4 multiply_add(uvec4 a, uvec4 b, uint c) {
  if (kWeights != kInt8) return floatBitsToUint(fma(uintBitsToFloat(a), uintBitsToFloat(b), vec4(uintBitsToFloat(c))));
  [[unroll]] for (uint i = 0; i < 4; ++i) a[i] = dotPacked4x8EXT(int(a[i]), int(b[i])) + int(c);
  return a;
}

void main() {
  const vec4 left = uintBitsToFloat(x.at[gl_LocalInvocationIndex]);
  uint right[kTileRows];
  uvec4 sums[kTileRows];
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) {
    right[r] = x.at[kThreads + r].x;
    sums[r] = uvec4(0);
  }
  // Each sum is a factor too, or a compiler could take the product out of the loop. |factor| < 1 keeps them finite.
  const uvec4 factor = floatBitsToUint(left / 8);
  for (uint round = 0; round < tokens; round += kStep) {
    [[unroll]] for (uint i = 0; i < kStep; ++i) {
      [[unroll]] for (uint r = 0; r < kTileRows; ++r) sums[r] = multiply_add(sums[r], factor, right[r]);
    }
  }
  uvec4 total = uvec4(0);
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) total += sums[r];
  if (total == uvec4(0x7FC12345)) y.at[0] = uvec4(0);
}
