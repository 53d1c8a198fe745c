#pragma once

#include <iosfwd>

#include "runner/check_report.h"

namespace ffnbench {

// For each device, a table of precisions and passes, and then each failure.
void print_check_report(std::ostream& out, const CheckReport& report);

}  // namespace ffnbench
