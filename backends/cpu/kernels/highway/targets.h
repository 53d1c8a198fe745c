#pragma once

// Comes before any Highway header. Each instruction set is one more compilation of every kernel, so those are left
// out that add nothing we use, that no workstation stops at, or whose vectors have no size to make arrays of.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)

// Kernels for these would time our code instead of the processor.
#define FFNBENCH_TARGET_TOO_SLOW \
  (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 || (HWY_ARCH_X86 && HWY_TARGET > HWY_AVX2))
