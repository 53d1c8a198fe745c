#pragma once

#include <optional>

#include "cpu/kernels/highway/kernels.h"
#include "cpu/kernels/highway/rows/row_kernels.h"

namespace ffnbench::cpu {

// Our kernels on the best instructions that oneDNN may use too, so that ONEDNN_MAX_CPU_ISA stands for an older
// processor whichever candidate wins. The probes are not held to it.
std::optional<Kernels> allowed_kernels(Format format);

// Likewise, for the pass that cannot do without them. These throw Unsupported.
Kernels training_kernels(NumberFormat format);
RowKernels training_row_kernels(NumberFormat format);

}  // namespace ffnbench::cpu
