#include "models/interpret.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "models/clues.h"
#include "models/config_file.h"
#include "models/config_reader.h"
#include "models/tables.h"
#include "spec/cost.h"
#include "support/enum_name.h"
#include "support/input_error.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kMaxLayers = 1024;

std::vector<Case> blocks_of_layer(ConfigReader& reader) {
  if (reader.flag("skip")) return {};
  const auto size = [&](const char* field) { return reader.count(field, 1, kMaxSize); };
  Case block{.d = size("d"), .block = reader.block(), .bias = reader.flag("bias")};
  if (!reader.flag("routed")) {
    block.hidden = size("hidden");
    return {block};
  }
  const std::int64_t experts = size("experts");
  block.origin.experts = experts;
  block.origin.experts_per_token = reader.count("experts_per_token", 1, experts);

  Case expert = block;
  expert.origin.part = Part::expert;
  expert.hidden = size("expert_hidden");
  if (reader.has("expert_d")) expert.d = size("expert_d");
  if (reader.has("expert_bias")) expert.bias = reader.flag("expert_bias");

  Case shared = block;
  shared.origin.part = Part::shared;
  shared.hidden = reader.has("shared_hidden") ? reader.count("shared_hidden", 0, kMaxSize) : 0;
  return shared.hidden > 0 ? std::vector{expert, shared} : std::vector{expert};
}

std::vector<Case> different_blocks(ConfigReader& reader, const std::string& name) {
  std::vector<Case> blocks;
  const std::int64_t layers = reader.has("layers") ? reader.count("layers", 1, kMaxLayers) : 1;
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    reader.go_to_layer(layer);
    for (Case& block : blocks_of_layer(reader)) {
      block.origin.model = name;
      const auto has_same_id = [&](const Case& other) { return case_id(other) == case_id(block); };
      if (std::ranges::none_of(blocks, has_same_id)) blocks.push_back(block);
    }
  }
  std::ranges::stable_sort(blocks, {}, [](const Case& block) { return block.origin.part; });
  for (Case& block : blocks) {  // dense layers too say what kind of model they are from
    block.origin.experts = blocks.back().origin.experts;
    block.origin.experts_per_token = blocks.back().origin.experts_per_token;
  }
  return blocks;
}

[[noreturn]] void refuse_approximation(const std::vector<Case>& blocks, std::string_view difference,
                                       const std::string& source) {
  std::vector<std::string> nearest;
  nearest.reserve(blocks.size());
  for (const Case& block : blocks) {
    nearest.push_back(fmt::format("\n  {}    ({})", flags_for(block), name_of(block.origin.part)));
  }
  throw InputError(fmt::format("{}: ffnbench lacks this model's exact block, which {}. The nearest that it has:{}",
                               source, difference, fmt::join(nearest, "")));
}

[[noreturn]] void refuse_to_guess(const Json& config, const std::string& source, const std::string& problem) {
  throw InputError(fmt::format("{}: {}. {}", source, problem, advice_from_clues(config)));
}

std::vector<Case> blocks_of(const Json& config, const Json& type_name, const std::string& name,
                            const std::string& source) {
  const Json* found = type_name.is_string() ? model_types().if_contains(type_name.get_string()) : nullptr;
  if (found == nullptr) {
    refuse_to_guess(config, source,
                    type_name.is_null()
                        ? "there is no \"model_type\""
                        : fmt::format("model_type {} is not one that ffnbench knows", excerpt(type_name)));
  }
  const Json& type = *found;
  ConfigReader reader(config, type, source);
  if (reader.has("text_model")) {
    const Json inner_type = reader.value("text_model");
    if (inner_type == type_name) reader.refuse("the type of the language model is needed");
    const Json* inner = find_value(config, "text_config");
    if (inner != nullptr && inner->is_object()) return blocks_of(*inner, inner_type, name, source + ": text_config");
    if (find_value(config, "hidden_size") != nullptr)
      return blocks_of(config, inner_type, name, source);  // the older, flat layout
    throw InputError(fmt::format("{}: \"text_config\" is missing; give the config.json of the language model", source));
  }
  if (reader.has("refuse") && (!reader.has("refuse_if") || reader.flag("refuse_if"))) {
    throw InputError(fmt::format("{}: this {} model {}", source, excerpt(type_name),
                                 std::string_view(type.at("refuse").as_string())));
  }
  std::vector<Case> blocks = different_blocks(reader, name);
  if (blocks.empty()) {
    throw InputError(fmt::format("{}: none of this model's layers has a feed-forward block to time", source));
  }
  // Early releases with their own code used a type's name with other keys, which would read as the defaults.
  if (std::ranges::all_of(blocks, [&](const Case& block) { return states_other_width(config, block.d); })) {
    refuse_to_guess(config, source,
                    fmt::format("the keys in this file are not those of model_type {}", excerpt(type_name)));
  }
  if (reader.has("differs") && (!reader.has("differs_if") || reader.flag("differs_if"))) {
    refuse_approximation(blocks, type.at("differs").as_string(), source);
  }
  return blocks;
}

}  // namespace

Model interpret_config(const Json& config, const std::string& name, const std::string& source) {
  return {name, blocks_of(config, member_of(config, "model_type"), name, source)};
}

}  // namespace ffnbench
