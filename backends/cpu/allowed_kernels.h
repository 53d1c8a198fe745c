#pragma once

#include <optional>

#include "cpu/highway/kernels.h"
#include "cpu/highway/row_kernels.h"

namespace ffnbench::cpu {

// Our kernels on the best instructions that oneDNN may use too, so that ONEDNN_MAX_CPU_ISA stands for an older
// processor whichever candidate wins. The probes are not held to it.
std::optional<Kernels> allowed_kernels(WeightFormat format);
std::optional<RowKernels> allowed_row_kernels(NumberFormat format);

}  // namespace ffnbench::cpu
