// Each workgroup reads its own part of x, in `tokens` rounds of kStep vectors for each thread, and writes to y the sum
// of those words, modulo 2³².
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"

shared uint of_subgroup[kSubgroups];

void main() {
  Source cursor = advance(x, group_index() * tokens * kStep * kThreads + gl_LocalInvocationIndex);
  uvec4 sums = uvec4(0);
  [[dont_unroll]] for (uint round = 0; round < tokens; ++round) {
    [[unroll]] for (uint i = 0; i < kStep; ++i) sums += cursor.at[i * kThreads];
    cursor = advance(cursor, kStep * kThreads);
  }
  const uint sum = subgroupAdd(sums.x + sums.y + sums.z + sums.w);
  if (subgroupElect()) of_subgroup[gl_SubgroupID] = sum;
  barrier();
  if (gl_LocalInvocationIndex != 0) return;
  uint total = 0;
  [[unroll]] for (uint s = 0; s < kSubgroups; ++s) total += of_subgroup[s];
  Words(y).at[group_index()] = total;
}
