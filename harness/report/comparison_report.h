#pragma once

#include <iosfwd>

#include "analysis/gate/comparison.h"

namespace ffnbench {

enum class ReportFormat { text, markdown, json };

void print_comparison(std::ostream& out, const Comparison& comparison, ReportFormat format);

}  // namespace ffnbench
