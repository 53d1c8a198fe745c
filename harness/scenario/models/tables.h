#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "ffn/block_type.h"

// The tables in scenarios/models/, whose comments say what the entries mean.
namespace ffnbench {

// An entry for each model_type, with the fields that it takes from the one that it is `like`.
const nlohmann::json& model_types();

// A config for each built-in name.
const nlohmann::json& built_in_configs();

// Empty if ffnbench has no block for what a config calls `activation`.
std::optional<BlockType> block_with(const nlohmann::json& activation, bool gated);

}  // namespace ffnbench
