#pragma once

#include "backend/training_plan.h"
#include "cpu/training_product.h"

namespace ffnbench::cpu {

// A oneDNN matmul on the regions as they lie, all in `format`.
TrainingProduct library_product(const ProductStep& step, NumberFormat format);

}  // namespace ffnbench::cpu
