#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

// What a config seems to say, going by the usual names of keys and not by its model_type. That is enough to advise
// the user, and never enough to time a block.
namespace ffnbench {

// What the file shows, and which flags would time it.
std::string advice_from_clues(const nlohmann::json& config);

// Whether the file states the model's width, and only as something other than `d`.
bool states_other_width(const nlohmann::json& config, std::int64_t d);

}  // namespace ffnbench
