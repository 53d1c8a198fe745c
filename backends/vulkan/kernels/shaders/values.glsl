// Number formats, and the epilogue.

vec2 widen(uint pair) {
  return kFormat == NUMBER_f16 ? unpackHalf2x16(pair) : uintBitsToFloat(uvec2(pair << 16, pair & 0xFFFF0000));
}

// Values 4·quad to 4·quad + 3 of a vector.
vec4 widen(uvec4 stored, uint quad) {
  return kFormat == NUMBER_f32 ? uintBitsToFloat(stored) : vec4(widen(stored[2 * quad]), widen(stored[2 * quad + 1]));
}

// Rounds to nearest even by itself, since a driver's own conversion may truncate, and that bias adds up.
uint narrow(vec2 values) {
  const uint kDropped = kFormat == NUMBER_f16 ? 13 : 16;
  const uvec2 bits = floatBitsToUint(values);
  const uvec2 rounded = (bits + ((1 << kDropped - 1) - 1) + (bits >> kDropped & 1)) >> kDropped << kDropped;
  // The carry would turn a NaN of all ones, which is the poison, into a zero.
  const uvec2 kept = mix(rounded, bits, greaterThan(bits & 0x7FFFFFFF, uvec2(0x7F800000)));
  return kFormat == NUMBER_f16 ? packHalf2x16(uintBitsToFloat(kept)) : kept.x >> 16 | kept.y & 0xFFFF0000;
}

// `second` is used only in the 16-bit formats.
uvec4 narrow(vec4 first, vec4 second) {
  if (kFormat == NUMBER_f32) return floatBitsToUint(first);
  return uvec4(narrow(first.xy), narrow(first.zw), narrow(second.xy), narrow(second.zw));
}

float sigmoid(float z) { return 1 / (1 + exp(-z)); }

// Φ(z), from formula 7.1.26 of Abramowitz and Stegun, which gives erf to 1.5e-7.
float normal_cdf(float z) {
  const float t = 1 / (1 + 0.3275911 * 0.70710678 * abs(z));
  const float series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  const float tail = 0.5 * series * exp(-0.5 * z * z);
  return z < 0 ? tail : 1 - tail;
}

float activate(float z) {
  if (kActivation == ACTIVATION_relu) return z < 0 ? 0 : z;
  if (kActivation == ACTIVATION_relu2) return z < 0 ? 0 : z * z;
  if (kActivation == ACTIVATION_gelu) return z * normal_cdf(z);
  if (kActivation == ACTIVATION_gelu_tanh) return z * sigmoid(1.59576912 * z * (1 + 0.044715 * z * z));  // (1 + tanh t)/2 = σ(2t)
  if (kActivation == ACTIVATION_clamped_swiglu) z = z > kSwigluLimit ? kSwigluLimit : z;
  if (kActivation == ACTIVATION_quick_gelu || kActivation == ACTIVATION_clamped_swiglu) return z * sigmoid(1.702 * z);
  if (kActivation == ACTIVATION_silu) return z * sigmoid(z);
  if (kActivation == ACTIVATION_sigmoid) return sigmoid(z);
  return z;
}

// What the activated gate multiplies.
float gated_value(float up) {
  return kActivation != ACTIVATION_clamped_swiglu ? up : (abs(up) > kSwigluLimit ? sign(up) * kSwigluLimit : up) + 1;
}

// Scales, bias, activation and gate for outputs `first` and `first` + 1 of a token. sums[0] is the gate if there is one.
void finish_pair(uint token, uint first, vec2 sums[2]) {
  [[unroll]] for (uint part = 0; part < kParts; ++part) {
    const uint row = part * outputs + first;
    if (kHasRowScales) sums[part] *= uintBitsToFloat(uvec2(scales.at[row], scales.at[row + 1])) * token_scales.at[token];
    if (has_bias()) sums[part] += vec2(bias.at[row], bias.at[row + 1]);
  }
  vec2 values = vec2(activate(sums[0].x), activate(sums[0].y));
  if (kParts == 2) values *= vec2(gated_value(sums[1].x), gated_value(sums[1].y));
  const uint at = token * stride + first;
  if (kFormat == NUMBER_f32) {
    Floats(y).at[at] = values.x;
    Floats(y).at[at + 1] = values.y;
  } else {
    Words(y).at[at / 2] = narrow(values);
  }
}
