#include "models/clues.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "models/config_file.h"
#include "models/tables.h"

namespace ffnbench {
namespace {

constexpr std::initializer_list<const char*> kWidthKeys = {"hidden_size", "d_model", "n_embd", "n_embed", "dim"};

// Looks in the language model's section, if the config has one.
class Clues {
 public:
  explicit Clues(const Json& config) : config_(config) {
    for (const char* section : {"text_config", "llm_config", "language_config"}) {
      if (member_of(config, section).is_object()) prefix_ = fmt::format("{}.", section);
    }
  }

  // The value of the first of `keys` that is set. All that are set are noted.
  Json find(std::initializer_list<const char*> keys) {
    Json first;
    for (const char* key : keys) {
      const Json* value = find_value(config_, prefix_ + key);
      if (value == nullptr || value->is_null()) continue;
      seen_.push_back(fmt::format("{}{} = {}", prefix_, key, excerpt(*value)));
      if (first.is_null()) first = *value;
    }
    return first;
  }

  const std::vector<std::string>& seen() const { return seen_; }

 private:
  const Json& config_;
  std::string prefix_;
  std::vector<std::string> seen_;
};

std::string size_or_placeholder(const Json& value) { return value.is_int64() ? print_json(value) : "N"; }

}  // namespace

std::string advice_from_clues(const Json& config) {
  Clues clues(config);
  const Json d = clues.find(kWidthKeys);
  const Json hidden = clues.find({"intermediate_size", "ffn_hidden_size", "ff_intermediate_size", "ffn_dim", "d_ff",
                                  "n_inner", "encoder_ffn_dim", "decoder_ffn_dim", "hidden_dim"});
  const Json activation = clues.find({"hidden_activation", "hidden_act", "activation_function", "activation"});
  const Json bias = clues.find({"mlp_bias"});
  const Json expert_hidden = clues.find({"moe_intermediate_size"});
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
                        bias.is_bool() ? (bias.get_bool() ? "yes" : "no") : "yes,no", gated ? "gated" : "plain");
  }
  if (expert_hidden.is_int64()) {
    text += fmt::format("\nFor one expert, take --hidden {}.", expert_hidden.get_int64());
  }
  return text;
}

bool states_other_width(const Json& config, std::int64_t d) {
  Clues clues(config);
  return std::ranges::none_of(
             kWidthKeys, [&](const char* key) { return number_in(clues.find({key})) == static_cast<double>(d); }) &&
         !clues.seen().empty();
}

}  // namespace ffnbench
