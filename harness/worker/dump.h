#pragma once

#include <filesystem>

#include "operands/gradients.h"
#include "operands/operands.h"

namespace ffnbench {

// Saves the operands, and the output of a pass on `input`, as float32 .npy files. Throws std::system_error.
void dump_case(const std::filesystem::path& folder, const Operands& operands, int input, const Matrix& y,
               const Gradients& gradients);

}  // namespace ffnbench
