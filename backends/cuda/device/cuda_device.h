#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"

namespace ffnbench::cuda {

// As ffnbench::open_devices, which the tests' emulation defines for itself.
std::vector<std::unique_ptr<Device>> open_cards();

}  // namespace ffnbench::cuda
