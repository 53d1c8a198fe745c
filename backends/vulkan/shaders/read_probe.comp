// Reads kStep vectors of x in each thread. The store never happens in practice, but keeps the loads.
#version 460
#include "common.glsl"

void main() {
  Source cursor = advance(x, group_index() * kStep * kThreads + gl_LocalInvocationIndex);
  uvec4 seen = uvec4(0);
  [[unroll]] for (uint i = 0; i < kStep; ++i) seen ^= cursor.at[i * kThreads];
  if (seen == uvec4(0x7FC12345)) y.at[0] = seen;
}
