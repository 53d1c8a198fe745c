#pragma once

#include "backend/engine.h"
#include "cpu/kernels/highway/kernels.h"

// The operations that are no products, each as a step with a parallel region of its own.
namespace ffnbench::cpu {

// Added to each int8 activation that oneDNN reads, since the processor's dot products take one operand unsigned.
inline constexpr int kCodeOffset = 128;

void add_elementwise(Executable& executable, const Elementwise& op, const Kernels& kernels);
void add_elementwise(Executable& executable, const ElementwiseGradient& op, const Kernels& kernels);
void add_quantise(Executable& executable, const Quantise& op);
void add_conversions(Executable& executable, const std::vector<Convert>& ops);

}  // namespace ffnbench::cpu
