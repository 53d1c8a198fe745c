#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/json_text.h"

namespace ffnbench {

// The object in a Hugging Face config.json. Python writes a bare Infinity or NaN, which strict JSON lacks.
// These throw InputError. `source` names the text in messages.
Json parse_config(std::string_view bytes, std::string_view source);
Json read_config(const std::filesystem::path& path);

// The value of a key such as "ffn_config.moe_top_k", or null if it is not there.
const Json* find_value(const Json& config, std::string_view dotted_key);

// A value as a message shows it: on one line, and cut short if it is long.
std::string excerpt(const Json& value);

}  // namespace ffnbench
