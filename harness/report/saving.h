#pragma once

#include <fmt/format.h>

#include <iostream>
#include <system_error>

#include "runner/run_output.h"

namespace ffnbench {

// False, after saying why, if the step could not write its files.
bool writes(const auto& step) {
  try {
    step();
    return true;
  } catch (const std::system_error& error) {
    std::cerr << "ffnbench: " << error.what() << '\n';
    return false;
  }
}

inline void report_saved(const RunOutput& output) {
  std::cerr << fmt::format("Saved {} and {}\n", output.path(".json"), output.path(".csv"));
}

}  // namespace ffnbench
