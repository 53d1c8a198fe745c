#pragma once

#include <memory>

#include "backend/engine.h"

namespace ffnbench::cpu {

// One knob chooses between oneDNN and our own kernels, for the whole pass.
std::unique_ptr<Engine> make_engine(const Case& spec);

}  // namespace ffnbench::cpu
