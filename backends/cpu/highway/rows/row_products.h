#pragma once

#include "backend/training_plan.h"
#include "cpu/training_products.h"

namespace ffnbench::cpu {

// Our own kernels have no code for the ragged end of a row, and go down columns up to 1.5 times as fast on staggered
// rows.
inline constexpr Padding kTrainingPadding{.width_multiple = kRunLength, .staggers_rows = true};

// A plan's products on our own kernels, each in one parallel region.
TrainingProducts row_products(const TrainingPlan& plan, const Case& spec);

}  // namespace ffnbench::cpu
