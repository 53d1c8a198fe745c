#include "scenario/models/tables.h"

#include <sstream>

#include "scenario/built_in.h"
#include "scenario/toml.h"
#include "support/enum_name.h"

namespace ffnbench {
namespace {

using nlohmann::json;

json load_table(std::string_view name) {
  std::stringstream text;
  text << toml::json_formatter(toml::parse(built_in_model_table(name)));
  return json::parse(text);
}

json with_inherited_fields(const json& types, const json& entry) {
  if (!entry.contains("like")) return entry;
  json whole = with_inherited_fields(types, types.at(entry["like"].get<std::string>()));
  whole.update(entry);
  return whole;
}

}  // namespace

const json& model_types() {
  static const json types = [] {
    json table = load_table("types");
    for (json& entry : table) entry = with_inherited_fields(table, entry);
    return table;
  }();
  return types;
}

const json& built_in_configs() {
  static const json configs = load_table("names");
  return configs;
}

std::optional<BlockType> block_with(const json& activation, bool gated) {
  static const json activations = load_table("activations");
  if (!activation.is_string()) return std::nullopt;
  const std::string ours = activations.value(activation.get<std::string>(), "");
  for (const BlockType& block : kBlockTypes) {
    if (name_of(block.activation) == ours && block.gated == gated) return block;
  }
  return std::nullopt;
}

}  // namespace ffnbench
