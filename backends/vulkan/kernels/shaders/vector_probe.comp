// Each thread keeps kTileRows pairs of vectors. In each of `tokens` rounds, first += second · a and second += first · b,
// in int8 with dot products of four. No product is the same twice, so a compiler can take none out of the loop, and
// with b = −a a round is a rotation, so the result neither overflows nor forgets how many rounds there were.
// Adding in place matters: that is the multiply-add which AMD's RDNA 3 and 4 can issue in twos.
#version 460
#extension GL_EXT_integer_dot_product : require
#include "common.glsl"

uvec4 multiply_add(uvec4 a, uvec4 b, uvec4 sum) {
  if (!kHasRowScales) return floatBitsToUint(fma(uintBitsToFloat(a), uintBitsToFloat(b), uintBitsToFloat(sum)));
  [[unroll]] for (uint i = 0; i < 4; ++i) sum[i] += dotPacked4x8EXT(int(a[i]), int(b[i]));
  return sum;
}

uint add(uint a, uint b) { return kHasRowScales ? a + b : floatBitsToUint(uintBitsToFloat(a) + uintBitsToFloat(b)); }

void main() {
  Source own = advance(x, gl_LocalInvocationIndex * 2 * (kTileRows + 1));
  const uvec4 a = own.at[0], b = own.at[1];
  uvec4 first[kTileRows], second[kTileRows];
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) {
    first[r] = own.at[2 * r + 2];
    second[r] = own.at[2 * r + 3];
  }
  for (uint round = 0; round < tokens; round += kStep) {
    [[unroll]] for (uint i = 0; i < kStep; ++i) {
      [[unroll]] for (uint r = 0; r < kTileRows; ++r) first[r] = multiply_add(second[r], a, first[r]);
      [[unroll]] for (uint r = 0; r < kTileRows; ++r) second[r] = multiply_add(first[r], b, second[r]);
    }
  }
  uint total = 0;
  [[unroll]] for (uint r = 0; r < kTileRows; ++r) {
    [[unroll]] for (uint i = 0; i < 4; ++i) total = add(total, add(first[r][i], second[r][i]));
  }
  Words(y).at[group_index() * kThreads + gl_LocalInvocationIndex] = total;
}
