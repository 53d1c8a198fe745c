#pragma once

#include "backend/training_plan.h"
#include "cpu/training_product.h"

namespace ffnbench::cpu {

// Our own kernels have no code for the ragged end of a row, and go down columns half as fast again on staggered rows.
inline constexpr Padding kTrainingPadding{.width_multiple = 32, .staggers_rows = true};

// A product of the fused plan on our own kernels, in one parallel region.
TrainingProduct row_product(const ProductStep& step, const Case& spec);

}  // namespace ffnbench::cpu
