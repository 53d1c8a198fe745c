#pragma once

#include <vector>

#include "spec/case.h"

namespace ffnbench {

// The cases of `ffnbench check`, which the conformance suite runs too. They are small and awkward, and between them
// bring out every candidate that a backend has, and every activation.
std::vector<Case> check_cases(Precision precision);

}  // namespace ffnbench
