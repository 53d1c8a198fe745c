// What every shader shares. A projection is out = act(in · Wᵀ + bias), or with kParts = 2 the gated form, with sums in
// f32. Activations are row-major [token][k]. Memory is reached by address, so no descriptor's range limits it, and as
// 32-bit words, so that no device needs 16-bit storage.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_basic : require

// In the order of Constants, in shader.h.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint kLanes = 32;
layout(constant_id = 2) const uint kFormat = 0;
layout(constant_id = 3) const uint kActivation = 0;
layout(constant_id = 4) const uint kParts = 1;
layout(constant_id = 5) const uint kInputs = 128;
layout(constant_id = 6) const uint kTileTokens = 16;
layout(constant_id = 7) const uint kTileRows = 64;  // weight rows for a workgroup, gate and up together
layout(constant_id = 8) const uint kStep = 64;      // inputs for each turn of the loop
layout(constant_id = 9) const uint kSplits = 1;     // workgroups that share one tile's inputs
layout(constant_id = 10) const uint kMatrixRows = 16;
layout(constant_id = 11) const uint kMatrixTokens = 16;
layout(constant_id = 12) const uint kMatrixDepth = 16;
layout(constant_id = 13) const uint kDriverOrder = 0;
layout(constant_id = 14) const uint kWeights = 0;

const uint kThreads = gl_WorkGroupSize.x;
const uint kSubgroups = (kThreads + kLanes - 1) / kLanes;
const uint kTileOutputs = kTileRows / kParts;

// Generated from the harness's headers by write_constants.cpp: NUMBER_*, ACTIVATION_*, and kWeights' row in the table
// of formats.
#include "constants.glsl"

const uint kQuads = kFormat == NUMBER_f32 ? 1 : 2;  // groups of four values in a 16-byte vector

layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer Source { uvec4 at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Vectors { uvec4 at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Floats { float at[]; };

// As Arguments, in shader.h.
layout(push_constant) uniform Arguments {
  Source weights;
  Words scales;  // of int8, f32 in the order of the biases; of a block format, f16 in the order of the weights
  Floats bias;   // [gate | up], or null
  Source x;      // in int8, codes
  Floats token_scales;
  Vectors y;
  uint tokens;
  uint outputs;      // that these weights give
  uint stride;       // values between two tokens of y
  uint first_group;  // work is dispatched in parts where it passes the device's count of workgroups
};

uint group_index() { return first_group + gl_WorkGroupID.x; }

uint ceil_div(uint value, uint divisor) { return (value + divisor - 1) / divisor; }

// Offsets from an advanced pointer fold into the load instruction; sums of 32-bit indices, which may wrap, do not.
Source advance(Source source, uint vectors) { return Source(uint64_t(source) + uint64_t(vectors) * 16); }

float block_scale(uint block) { return unpackHalf2x16(scales.at[block / 2] >> block % 2 * 16).x; }

// The reader of integer codes: pair `index` of a word, as f16 numbers that are kCodeOffset too large. OR-ing a code
// into the mantissa of the f16 1024 (0x6400) gives 1024 + code, with no conversion.
const uint kCodeBits = kHasBlockScales ? kWeightBits : 8;
const uint kCodeOffset = 1024 + (1 << kCodeBits - 1);
uint code_pair(uint word, uint index) {
  return word >> index * kCodeBits & ((1 << kCodeBits) - 1) * 0x00010001 | 0x64006400;
}

bool has_bias() { return uint64_t(bias) != 0; }

// The first token and output of a tile. Consecutive tiles walk a band of tokens before they move along the weights,
// so that those running together share both operands in the cache.
uvec2 tile_origin(uint tile) {
  const uint kBand = 16;
  const uint across = outputs / kTileOutputs;
  const uint first = tile / (kBand * across) * kBand;
  const uint height = min(kBand, ceil_div(tokens, kTileTokens) - first);
  const uint within = tile - first * across;
  return uvec2((first + within % height) * kTileTokens, within / height * kTileOutputs);
}
