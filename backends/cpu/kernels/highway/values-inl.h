// Vectors of f32 to and from the stored formats. Highway includes this once for each instruction set.
#if defined(FFNBENCH_VALUES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FFNBENCH_VALUES_INL_H
#undef FFNBENCH_VALUES_INL_H
#else
#define FFNBENCH_VALUES_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace ffnbench::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::ScalableTag<std::int32_t>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
inline constexpr int kLanes = HWY_MAX_LANES_D(FloatTag);
inline constexpr int kRegisters = HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2 ? 16 : 32;

HWY_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }

// x86 before VNNI, where a dot product of bytes takes several instructions.
inline constexpr bool kSlowByteProducts = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3_DL;

// GCC would otherwise load an operand again for each use, or hold integer sums in two vector types and spill them.
template <typename Vector>
HWY_INLINE Vector in_one_register(Vector values) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(values.raw));
#endif
  return values;
}

HWY_INLINE void prefetch(const std::byte* line) {
  constexpr int kIntoSecondLevel = 2;
  __builtin_prefetch(line, 0, kIntoSecondLevel);
}

template <typename Stored>
HWY_INLINE Floats load_floats(const Stored* from, std::int64_t count = kLanes) {
  const hn::Rebind<Stored, FloatTag> tag;
  const auto stored = count >= kLanes ? hn::LoadU(tag, from) : hn::LoadN(tag, from, HWY_MAX(count, 0));
  if constexpr (hwy::IsSame<Stored, float>()) {
    return stored;
  } else {
    return hn::PromoteTo(FloatTag(), stored);
  }
}

template <typename Stored>
HWY_INLINE void store_floats(Floats values, Stored* to, std::int64_t count = kLanes) {
  const hn::Rebind<Stored, FloatTag> tag;
  hn::Vec<decltype(tag)> stored;
  if constexpr (hwy::IsSame<Stored, float>()) {
    stored = values;
  } else {
    stored = hn::DemoteTo(tag, values);
  }
  if (count >= kLanes) {
    hn::StoreU(stored, tag, to);
  } else {
    hn::StoreN(stored, tag, to, HWY_MAX(count, 0));
  }
}

// GCC would otherwise work out each sum's address early, and keep it in a vector register during a product.
template <typename Pointer>
HWY_INLINE Pointer seen_only_now(Pointer pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

template <int kCount, typename Vector>
HWY_INLINE void clear_sums(Vector* sums) {
#pragma GCC unroll 28
  for (int i = 0; i < kCount; ++i) sums[i] = hn::Zero(hn::DFromV<Vector>());
}

// A tile's sums, in f32 or as integers, wait in memory between the chunks of a product. Each chunk is summed apart, so
// that rounding errors do not grow with the whole length.
template <int kCount, typename Vector>
HWY_INLINE void add_earlier_sums(const float* earlier, Vector* sums) {
  const auto* lanes = reinterpret_cast<const hn::TFromV<Vector>*>(seen_only_now(earlier));
#pragma GCC unroll 28
  for (int i = 0; i < kCount; ++i) sums[i] += hn::LoadU(hn::DFromV<Vector>(), lanes + i * kLanes);
}

template <int kCount, typename Vector>
HWY_INLINE void store_sums(const Vector* sums, float* to) {
  auto* lanes = reinterpret_cast<hn::TFromV<Vector>*>(seen_only_now(to));
#pragma GCC unroll 28
  for (int i = 0; i < kCount; ++i) hn::StoreU(sums[i], hn::DFromV<Vector>(), lanes + i * kLanes);
}

}  // namespace ffnbench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
