#pragma once

#include <optional>

#include "spec/block_type.h"
#include "support/json_text.h"

// The tables in scenarios/models/, whose comments say what the entries mean.
namespace ffnbench {

// An entry for each model_type, with the fields that it takes from the one that it is `like`.
const boost::json::object& model_types();

// A config for each built-in name.
const boost::json::object& built_in_configs();

// Empty if ffnbench has no block for what a config calls `activation`.
std::optional<BlockType> block_with(const Json& activation, bool gated);

}  // namespace ffnbench
