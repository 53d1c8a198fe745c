#pragma once

#include "cli/commands.h"
#include "results/compare/comparison.h"

namespace ffnbench::cli {

// `compare --paired`: measures the two builds, with progress on stderr. Clears `saved`, after saying why, if files
// were asked for and could not be written. Throws InputError and Interrupted.
Comparison compare_builds(const Invocation& invocation, double threshold, bool& saved);

}  // namespace ffnbench::cli
