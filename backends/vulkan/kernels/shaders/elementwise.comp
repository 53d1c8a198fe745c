// y = act(x), or if kParts = 2, an activated gate x times what y held, over tokens × stride values, 16 bytes of y for
// each thread. With kSplits > 1, x is that many arrays of f32 partial sums. x may be y.
#version 460
#include "common.glsl"
#include "values.glsl"

void main() {
  const uint count = tokens * (stride / (4 * kQuads));
  const uint index = group_index() * kThreads + gl_LocalInvocationIndex;
  if (index >= count) return;
  Vectors source = Vectors(uint64_t(x));
  vec4 values[2] = {vec4(0), vec4(0)};
  [[unroll]] for (uint quad = 0; quad < kQuads; ++quad) {
    if (kSplits == 1) {
      values[quad] = widen(source.at[index], quad);
    } else {
      [[unroll]] for (uint split = 0; split < kSplits; ++split) {
        values[quad] += uintBitsToFloat(source.at[(split * count + index) * kQuads + quad]);
      }
    }
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      values[quad][i] = kParts == 1 ? activate(values[quad][i]) : values[quad][i] * gated_value(widen(y.at[index], quad)[i]);
    }
  }
  y.at[index] = narrow(values[0], values[1]);
}
