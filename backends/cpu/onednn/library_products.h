#pragma once

#include "backend/training_plan.h"
#include "cpu/training_products.h"

namespace ffnbench::cpu {

// A plan's products as oneDNN matmuls on the regions as they lie, all in `format`.
TrainingProducts library_products(const TrainingPlan& plan, NumberFormat format);

}  // namespace ffnbench::cpu
