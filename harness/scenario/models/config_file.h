#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace ffnbench {

// The object in a Hugging Face config.json. Python writes a bare Infinity or NaN, which strict JSON lacks.
// These throw InputError. `source` names the text in messages.
nlohmann::json parse_config(std::string_view bytes, std::string_view source);
nlohmann::json read_config(const std::filesystem::path& path);

// The value of a key such as "ffn_config.moe_top_k", or null if it is not there.
const nlohmann::json* find_value(const nlohmann::json& config, std::string_view dotted_key);

// A value as a message shows it: on one line, and cut short if it is long.
std::string excerpt(const nlohmann::json& value);

}  // namespace ffnbench
