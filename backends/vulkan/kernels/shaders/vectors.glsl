// Products without cooperative matrices. They take their operands in units of 16 bytes: four f32 values, or in int8
// sixteen codes. A stored vector gives one unit or several.
#extension GL_EXT_integer_dot_product : require

const uint kUnitValues = kHasRowScales ? 16 : 4;
const uint kInputUnits = kHasRowScales ? 1 : kQuads;  // in a stored vector
const uint kWeightUnits = 128 / kWeightBits / kUnitValues;
const uint kRowUnits = kInputs / kUnitValues;
const uint kInputVectors = kRowUnits / kInputUnits, kWeightVectors = kRowUnits / kWeightUnits;  // in a row

// A vector of weights, with its block's scale.
struct Loaded {
  uvec4 bits;
  float scale;
};

// `cursor` stands `start` vectors into the weights.
Loaded load_weights(Source cursor, uint start, uint offset) {
  return Loaded(cursor.at[offset], kHasBlockScales ? block_scale((start + offset) / (kWeightBits / 4)) : 1);
}

uvec4 input_unit(uvec4 stored, uint unit) { return kHasRowScales ? stored : floatBitsToUint(widen(stored, unit)); }

uvec4 weight_unit(Loaded loaded, uint unit) {
  if (!kHasBlockScales) return input_unit(loaded.bits, unit);
  const uint word = loaded.bits[kWeightBits == 4 ? unit / 2 : unit % 4], pair = kWeightBits == 4 ? unit % 2 * 2 : 0;
  const vec4 codes = vec4(unpackHalf2x16(code_pair(word, pair)), unpackHalf2x16(code_pair(word, pair + 1)));
  return floatBitsToUint(fma(codes, vec4(loaded.scale), vec4(-float(kCodeOffset) * loaded.scale)));
}

float add_products(uvec4 left, uvec4 right, float sum) {
  if (kHasRowScales) {
    int products = 0;
    [[unroll]] for (uint i = 0; i < 4; ++i) products += dotPacked4x8EXT(int(left[i]), int(right[i]));
    return sum + products;
  }
  // Four multiply-adds, where dot() and an addition would be five instructions.
  const vec4 a = uintBitsToFloat(left), b = uintBitsToFloat(right);
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}
