#include "scenario/models/clues.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "scenario/models/config_file.h"
#include "scenario/models/tables.h"

namespace ffnbench {
namespace {

using nlohmann::json;

constexpr std::initializer_list<const char*> kWidthKeys = {"hidden_size", "d_model", "n_embd", "n_embed", "dim"};

// Looks in the language model's section, if the config has one.
class Clues {
 public:
  explicit Clues(const json& config) : config_(config) {
    for (const char* section : {"text_config", "llm_config", "language_config"}) {
      if (config.contains(section) && config[section].is_object()) prefix_ = fmt::format("{}.", section);
    }
  }

  // The value of the first of `keys` that is set. All that are set are noted.
  json find(std::initializer_list<const char*> keys) {
    json first;
    for (const char* key : keys) {
      const json* value = find_value(config_, prefix_ + key);
      if (value == nullptr || value->is_null()) continue;
      seen_.push_back(fmt::format("{}{} = {}", prefix_, key, excerpt(*value)));
      if (first.is_null()) first = *value;
    }
    return first;
  }

  const std::vector<std::string>& seen() const { return seen_; }

 private:
  const json& config_;
  std::string prefix_;
  std::vector<std::string> seen_;
};

std::string size_or_placeholder(const json& value) { return value.is_number_integer() ? value.dump() : "N"; }

}  // namespace

std::string advice_from_clues(const json& config) {
  Clues clues(config);
  const json d = clues.find(kWidthKeys);
  const json hidden = clues.find({"intermediate_size", "ffn_hidden_size", "ff_intermediate_size", "ffn_dim", "d_ff",
                                  "n_inner", "encoder_ffn_dim", "decoder_ffn_dim", "hidden_dim"});
  const json activation = clues.find({"hidden_activation", "hidden_act", "activation_function", "activation"});
  const json bias = clues.find({"mlp_bias"});
  const json expert_hidden = clues.find({"moe_intermediate_size"});
  clues.find({"use_bias", "bias", "num_experts", "num_local_experts", "n_routed_experts", "num_experts_per_tok"});

  if (clues.seen().empty()) {
    return "It has none of the usual keys for a width. Give a model's config.json, or time a block with --d, "
           "--hidden, --block and --bias.";
  }
  std::string text = fmt::format(
      "It shows {}.\nOnly the model's code says whether its block is gated and has biases. If the keys mean "
      "what they usually do, time it with one of:",
      fmt::join(clues.seen(), ", "));
  for (const bool gated : {true, false}) {
    const std::optional<BlockType> block = block_with(activation, gated);
    text += fmt::format("\n  --d {} --hidden {} --block {} --bias {}    (if {})", size_or_placeholder(d),
                        size_or_placeholder(hidden), block ? block->name : "NAME",
                        bias.is_boolean() ? (bias.get<bool>() ? "yes" : "no") : "yes,no", gated ? "gated" : "plain");
  }
  if (expert_hidden.is_number_integer()) {
    text += fmt::format("\nFor one expert, take --hidden {}.", expert_hidden.dump());
  }
  return text;
}

bool states_other_width(const json& config, std::int64_t d) {
  Clues clues(config);
  return std::ranges::none_of(kWidthKeys, [&](const char* key) { return clues.find({key}) == d; }) &&
         !clues.seen().empty();
}

}  // namespace ffnbench
