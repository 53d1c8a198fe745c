// Cooperative matrices, of whatever shape the device has. Weights are tiles of kMatrixRows × kMatrixDepth, ordered
// [row tile][tile along the inputs][gate, up]. A tile is row-major or, with kDriverOrder, 16 bytes for each lane in the
// order that the driver keeps a matrix in. That needs a driver which gives each lane eight elements, the same ones in
// every pipeline; the specification does not promise it, so it is only a candidate.
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

#ifdef BF16
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#define Element bfloat16_t
#define unpack_pair(word) uintBitsToBFloat16EXT(unpackUint2x16(word))
#define pack_pair(first, second) packUint2x16(bfloat16BitsToUintEXT(bf16vec2(first, second)))
#else
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Element float16_t
#define unpack_pair(word) unpackFloat2x16(word)
#define pack_pair(first, second) packFloat2x16(f16vec2(first, second))
#endif

#define WeightMatrix coopmat<Element, gl_ScopeSubgroup, kMatrixRows, kMatrixDepth, gl_MatrixUseA>
#define InputMatrix coopmat<Element, gl_ScopeSubgroup, kMatrixDepth, kMatrixTokens, gl_MatrixUseB>
#define SumMatrix coopmat<float, gl_ScopeSubgroup, kMatrixRows, kMatrixTokens, gl_MatrixUseAccumulator>

const int kRowMajor = gl_CooperativeMatrixLayoutRowMajor;
const int kColumnMajor = gl_CooperativeMatrixLayoutColumnMajor;
const uint kTileVectors = kMatrixRows * kMatrixDepth / 8;
// Where each pair of elements lies in a lane's 16 bytes. Any order is correct; this one spares NVIDIA register moves.
const int kWordOf[4] = {0, 2, 1, 3};

// A tile in flight. Its bits stay untouched until they are multiplied, so that nothing waits on the load.
struct Fragment {
  uvec4 bits;
  WeightMatrix matrix;
};

// The weights from one output and one input on.
Source cursor_at(uint first_output, uint k) {
  const uint tile = (first_output / kMatrixRows * (kInputs / kMatrixDepth) + k / kMatrixDepth) * kParts;
  return advance(weights, tile * kTileVectors + kDriverOrder * gl_SubgroupInvocationID);
}

// The tile `row` tiles down from the cursor, counting gate and up alternately, and `depth` tiles along the inputs.
Fragment fetch(Source cursor, uint row, uint depth) {
  const uint offset = ((row / kParts * (kInputs / kMatrixDepth) + depth) * kParts + row % kParts) * kTileVectors;
  Fragment fragment;
  if (kDriverOrder == 1) {
    fragment.bits = cursor.at[offset];
  } else {
    coopMatLoad(fragment.matrix, cursor.at, offset, kMatrixDepth / 8, kRowMajor);
  }
  return fragment;
}

WeightMatrix operand(Fragment fragment) {
  if (kDriverOrder == 0) return fragment.matrix;
  WeightMatrix matrix;
  [[unroll]] for (int i = 0; i < 8; ++i) matrix[i] = unpack_pair(fragment.bits[kWordOf[i / 2]])[i % 2];
  return matrix;
}
