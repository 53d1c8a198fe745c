// Cooperative matrices, of whatever shape the device has. Weights are tiles of kMatrixRows × kMatrixDepth, ordered
// [row tile][tile along the inputs][gate, up]. A tile is row-major or, with kDriverOrder, 16 bytes for each lane in the
// order that the driver keeps a matrix in. That needs a driver which gives each lane eight elements, the same ones in
// every pipeline; the specification does not promise it, so it is only a candidate. In a block format a tile is
// one quantisation block deep, and always row-major.
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

#ifdef INT8
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#define Element int8_t
#elif defined(BF16)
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

// A Vector is eight elements. Rows in shared memory are padded by 16 bytes, which spreads them over the banks.
#ifdef INT8
#define Vector uvec2
#define Sum int
#define sum_in(word) float(int(word))
const uint kVectorWords = 2;
#else
#define Vector uvec4
#define Sum float
#define sum_in(word) uintBitsToFloat(word)
const uint kVectorWords = 4;
#endif
const uint kPadding = 4 / kVectorWords, kRowVectors = kInputs / 8;

layout(buffer_reference, buffer_reference_align = 4 * kVectorWords) restrict readonly buffer Elements { Vector at[]; };

Elements elements_at(Source source, uint vectors) {
  return Elements(uint64_t(source) + uint64_t(vectors) * (4 * kVectorWords));
}

#define WeightMatrix coopmat<Element, gl_ScopeSubgroup, kMatrixRows, kMatrixDepth, gl_MatrixUseA>
#define InputMatrix coopmat<Element, gl_ScopeSubgroup, kMatrixDepth, kMatrixTokens, gl_MatrixUseB>
#define SumMatrix coopmat<Sum, gl_ScopeSubgroup, kMatrixRows, kMatrixTokens, gl_MatrixUseAccumulator>

const int kRowMajor = gl_CooperativeMatrixLayoutRowMajor;
const int kColumnMajor = gl_CooperativeMatrixLayoutColumnMajor;
const uint kTileVectors = kMatrixRows * kMatrixDepth / 8;
// Where each pair of elements lies in a lane's 16 bytes. Any order is correct; this one spares NVIDIA register moves.
const int kWordOf[4] = {0, 2, 1, 3};

// The weights from one output and one input on.
Elements cursor_at(uint first_output, uint k) {
  const uint tile = (first_output / kMatrixRows * (kInputs / kMatrixDepth) + k / kMatrixDepth) * kParts;
  return elements_at(weights, tile * kTileVectors + kDriverOrder * gl_SubgroupInvocationID);
}

// The tile `row` tiles down from the cursor, counting gate and up alternately, and `depth` tiles along the inputs.
// It arrives in `bits` with kDriverOrder, untouched until it is multiplied so that nothing waits on the load, and
// otherwise in `matrix`. The two stay apart because a cooperative matrix in a struct crashes Intel's driver.
void fetch(Elements cursor, uint row, uint depth, out Vector bits, out WeightMatrix matrix) {
  const uint offset = ((row / kParts * (kInputs / kMatrixDepth) + depth) * kParts + row % kParts) * kTileVectors;
  if (kDriverOrder == 1) {
    bits = cursor.at[offset];
  } else {
    coopMatLoad(matrix, cursor.at, offset, kMatrixDepth / 8, kRowMajor);
  }
}

#ifdef INT8

WeightMatrix operand(Vector bits, WeightMatrix loaded) { return loaded; }

#else

WeightMatrix operand(Vector bits, WeightMatrix loaded) {
  if (kDriverOrder == 0) return loaded;
  WeightMatrix matrix;
  [[unroll]] for (int i = 0; i < 8; ++i) matrix[i] = unpack_pair(bits[kWordOf[i / 2]])[i % 2];
  return matrix;
}

// The opposite: what this lane stores of a tile in driver order.
uvec4 lane_bits(WeightMatrix matrix) {
  uvec4 bits;
  [[unroll]] for (int i = 0; i < 4; ++i) bits[kWordOf[i]] = pack_pair(matrix[2 * i], matrix[2 * i + 1]);
  return bits;
}

#endif

#ifdef F16

// Which quantisation block, counted through all the weights, holds input k of row `row` of a row tile.
uint block_at(uint row_tile, uint part, uint row, uint k) {
  return ((row_tile * (kInputs / kQuantBlockSize) + k / kQuantBlockSize) * kParts + part) * kMatrixRows + row;
}

// Eight weights in f16, from one word of 4-bit codes or two of 8-bit ones.
uvec4 unpack_eight(uvec2 words, float scale) {
  uvec4 bits;
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uint pair = kWeightBits == 4 ? code_pair(words.x, i) : code_pair(words[i / 2], i % 2);
    // Subtracting first is exact. As code · scale − offset · scale, most of f16's bits would cancel.
    precise const f16vec2 values = (unpackFloat2x16(pair) - float16_t(float(kCodeOffset))) * float16_t(scale);
    bits[i] = packFloat2x16(values);
  }
  return bits;
}

#endif
