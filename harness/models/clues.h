#pragma once

#include <cstdint>
#include <string>

#include "support/json_text.h"

// What a config seems to say, going by the usual names of keys and not by its model_type. That is enough to advise
// the user, and never enough to time a block.
namespace ffnbench {

// What the file shows, and which flags would time it.
std::string advice_from_clues(const Json& config);

// Whether the file states the model's width, and only as something other than `d`.
bool states_other_width(const Json& config, std::int64_t d);

}  // namespace ffnbench
