#pragma once

#include <iosfwd>
#include <span>
#include <string_view>

#include "results/result_file.h"
#include "support/json.h"

namespace ffnbench {

// Throws JsonError, also for other JSON and for a later format.
ResultFile parse_result_file(std::string_view text);

// What is known of each case before it runs, one case a line.
void write_plan_json(std::ostream& out, std::span<const Case> cases);

}  // namespace ffnbench
