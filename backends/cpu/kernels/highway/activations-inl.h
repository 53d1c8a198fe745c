// The activations, with their slopes. Highway includes this once for each instruction set.
#if defined(FFNBENCH_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FFNBENCH_ACTIVATIONS_INL_H
#undef FFNBENCH_ACTIVATIONS_INL_H
#else
#define FFNBENCH_ACTIVATIONS_INL_H
#endif

#include <numbers>

#include "cpu/kernels/highway/values-inl.h"
#include "spec/block_type.h"

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

// These keep a NaN, which is the poison, where Min and Max might drop it.
HWY_INLINE Floats at_most(Floats z, float limit) { return hn::IfThenElse(hn::Gt(z, all(limit)), all(limit), z); }
HWY_INLINE Floats at_least(Floats z, float limit) { return hn::IfThenElse(hn::Lt(z, all(limit)), all(limit), z); }

// e^z = 2^whole · 2^rest, to 2e-7 + 1.3e-8·|z|, in half the instructions of Highway's Exp. Past ±80 the result would
// overflow, or be subnormal and slow. A NaN may be lost here: callers multiply by z, or put it back.
HWY_INLINE Floats exponential(Floats z) {
  const Floats log2_e = all(std::numbers::log2e_v<float>);
  const Floats rounder = all(0x1.8p23F);  // adding it rounds to a whole number, and leaves that in the low bits
  const Floats limited = hn::Clamp(z, all(-80), all(80));
  const Floats whole = hn::MulAdd(limited, log2_e, rounder);
  const Floats rest = hn::MulAdd(limited, log2_e, rounder - whole);
  Floats power = all(0.00132647271F);  // a minimax fit on [-0.5, 0.5]
  // NOLINTNEXTLINE(modernize-use-std-numbers): the fit only comes near ln 2
  for (const float term : {0.00967151286F, 0.0555073375F, 0.240222421F, 0.693146978F, 1.0F}) {
    power = hn::MulAdd(power, rest, all(term));
  }
  return hn::BitCast(FloatTag(), hn::BitCast(IntTag(), power) + hn::ShiftLeft<23>(hn::BitCast(IntTag(), whole)));
}

HWY_INLINE Floats sigmoid(Floats z) { return all(1) / (all(1) + exponential(hn::Neg(z))); }

// z·σ(t), and its slope, given that of t.
HWY_INLINE Floats swish(Floats z, Floats t, Floats t_slope, Floats& slope) {
  const Floats share = sigmoid(t);
  slope = share * hn::MulAdd(z * t_slope, all(1) - share, all(1));
  return z * share;
}

// Φ(z), from formula 7.1.26 of Abramowitz and Stegun, which gives erf to 1.5e-7.
HWY_INLINE Floats normal_cdf(Floats z) {
  const Floats t = all(1) / hn::MulAdd(all(0.3275911F * 0.70710678F), hn::Abs(z), all(1));
  Floats series = all(1.061405429F);
  for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F}) {
    series = hn::MulAdd(series, t, all(term));
  }
  const Floats tail = all(0.5F) * series * t * exponential(all(-0.5F) * z * z);
  return hn::IfThenElse(hn::Lt(z, all(0)), tail, all(1) - tail);
}

HWY_INLINE Floats activate(Activation activation, Floats z, Floats& slope) {
  switch (activation) {
    case Activation::relu: slope = hn::IfThenElseZero(hn::Gt(z, all(0)), all(1)); return at_least(z, 0);
    case Activation::relu2: slope = all(2) * at_least(z, 0); return at_least(z, 0) * z;
    case Activation::gelu:
      slope = hn::MulAdd(all(0.39894228F) * z, exponential(all(-0.5F) * z * z), normal_cdf(z));
      return z * normal_cdf(z);
    case Activation::gelu_tanh: {  // (1 + tanh t) / 2 = σ(2t)
      const Floats cubic = all(1.59576912F * 0.044715F) * z * z;
      return swish(z, z * (cubic + all(1.59576912F)), hn::MulAdd(all(3), cubic, all(1.59576912F)), slope);
    }
    case Activation::quick_gelu: return swish(z, all(1.702F) * z, all(1.702F), slope);
    case Activation::silu: return swish(z, z, all(1), slope);
    case Activation::sigmoid: {
      const Floats share = hn::IfThenElse(hn::IsNaN(z), z, sigmoid(z));
      slope = share * (all(1) - share);
      return share;
    }
    case Activation::clamped_swiglu: {
      const Floats limited = at_most(z, kSwigluLimit);
      const Floats activated = swish(limited, all(1.702F) * limited, all(1.702F), slope);
      slope = hn::IfThenZeroElse(hn::Gt(z, limited), slope);
      return activated;
    }
    case Activation::identity: break;
  }
  slope = all(1);
  return z;
}

HWY_INLINE Floats activate(Activation activation, Floats z) {
  Floats unused;  // and so never computed
  return activate(activation, z, unused);
}

// What the activated gate multiplies.
HWY_INLINE Floats gated_value(Activation activation, Floats up) {
  return activation == Activation::clamped_swiglu ? at_least(at_most(up, kSwigluLimit), -kSwigluLimit) + all(1) : up;
}

// The gradient is zero where the value was clamped.
HWY_INLINE Floats unless_clamped(Activation activation, Floats up, Floats gradient) {
  if (activation != Activation::clamped_swiglu) return gradient;
  return hn::IfThenZeroElse(hn::Gt(hn::Abs(up), all(kSwigluLimit)), gradient);
}

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
