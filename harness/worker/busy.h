#pragma once

#include <string>

#include "backend/backend.h"

namespace ffnbench {

inline bool says_busy(const std::string& warning) { return warning.starts_with(Monitor::kBusy); }

}  // namespace ffnbench
