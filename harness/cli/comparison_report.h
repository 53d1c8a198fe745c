#pragma once

#include <iosfwd>

#include "results/compare/comparison.h"

namespace ffnbench::cli {

enum class ReportFormat { text, markdown, json };

void print_comparison(std::ostream& out, const Comparison& comparison, ReportFormat format);

}  // namespace ffnbench::cli
