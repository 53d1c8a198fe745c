#pragma once

#include "backend/engine.h"

namespace ffnbench::cpu {

// Adds one of training's products on our own kernels, as a step with one parallel region. `next` is the operation that
// follows, if that is a product. Returns whether the step covers it too.
bool add_row_product(Executable& executable, const Case& spec, const Matmul& op, const Matmul* next);

}  // namespace ffnbench::cpu
