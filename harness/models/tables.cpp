#include "models/tables.h"

#include <sstream>

#include "built_in/built_in.h"
#include "support/enum_name.h"
#include "support/toml.h"

namespace ffnbench {
namespace {

using Table = boost::json::object;

Table load_table(std::string_view name) {
  std::stringstream text;
  text << toml::json_formatter(toml::parse(built_in_model_table(name)));
  return parse_json(text.str(), JsonDialect::strict).as_object();
}

Table with_inherited_fields(const Table& types, const Json& entry) {
  const Json& like = member_of(entry, "like");
  Table whole = like.is_null() ? Table() : with_inherited_fields(types, types.at(like.as_string()));
  for (const auto& field : entry.as_object()) whole[field.key()] = field.value();
  return whole;
}

}  // namespace

const Table& model_types() {
  static const Table types = [] {
    Table table = load_table("types");
    for (auto& entry : table) entry.value() = with_inherited_fields(table, entry.value());
    return table;
  }();
  return types;
}

const Table& built_in_configs() {
  static const Table configs = load_table("names");
  return configs;
}

std::optional<BlockType> block_with(const Json& activation, bool gated) {
  static const Table activations = load_table("activations");
  const Json* found = activation.is_string() ? activations.if_contains(activation.get_string()) : nullptr;
  if (found == nullptr) return std::nullopt;
  const std::string_view ours = found->as_string();
  for (const BlockType& block : kBlockTypes) {
    if (name_of(block.activation) == ours && block.gated == gated) return block;
  }
  return std::nullopt;
}

}  // namespace ffnbench
