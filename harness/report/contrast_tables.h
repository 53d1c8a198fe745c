#pragma once

#include <iosfwd>
#include <string_view>
#include <vector>

#include "results/record.h"

namespace ffnbench {

// Plain against gated, and one width against another, wherever one device's records allow it. `where` ends each title.
void print_contrasts(std::ostream& out, const std::vector<const Record*>& records, std::string_view where);

}  // namespace ffnbench
