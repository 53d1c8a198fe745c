// kTileRows × 4 multiply-adds in each thread, `tokens` times over, on random values from x.
#version 460
#include "common.glsl"

void main() {
  const vec4 left = uintBitsToFloat(x.at[gl_LocalInvocationIndex]);
  float right[kTileRows];
  vec4 sums[kTileRows];
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) {
    right[r] = uintBitsToFloat(x.at[kThreads + r].x);
    sums[r] = vec4(0);
  }
  // Each sum is a factor too, or a compiler could take the product out of the loop. |factor| < 1 keeps them finite.
  const vec4 factor = left / 8;
  for (uint round = 0; round < tokens; round += kStep) {
    [[unroll]] for (uint i = 0; i < kStep; ++i) {
      [[unroll]] for (uint r = 0; r < kTileRows; ++r) sums[r] = fma(sums[r], factor, vec4(right[r]));
    }
  }
  vec4 total = vec4(0);
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) total += sums[r];
  if (floatBitsToUint(total) == uvec4(0x7FC12345)) y.at[0] = uvec4(0);
}
