#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "models/catalogue.h"
#include "models/config_file.h"
#include "models/formula.h"
#include "models/interpret.h"
#include "models/tables.h"
#include "spec/cost.h"
#include "support/enum_name.h"
#include "tests/helpers.h"

namespace ffnbench {
namespace {

std::vector<Case> blocks_in(const Json& config) { return interpret_config(config, "mine", "config.json").blocks; }

// "dense swiglu 8x32; expert swiglu 8x4 bias 2/16"
std::string summary(const std::string& type, const std::string& keys) {
  std::vector<std::string> lines;
  for (const Case& block : blocks_in(parse_config(fmt::format(R"({{"model_type": "{}", {}}})", type, keys), ""))) {
    const Origin& origin = block.origin;
    const std::string routing = fmt::format(" {}/{}", origin.experts_per_token.value_or(0), origin.experts.value_or(0));
    lines.push_back(fmt::format("{} {} {}x{}{}{}", name_of(origin.part), block.block.name, block.d, block.hidden,
                                block.bias ? " bias" : "", origin.part == Part::expert ? routing : ""));
  }
  return fmt::to_string(fmt::join(lines, "; "));
}

const std::string kSizes = R"("hidden_size": 8, "intermediate_size": 32, )";
const std::string kExperts =
    kSizes + R"("moe_intermediate_size": 4, "num_experts_per_tok": 2, "num_hidden_layers": 4, )";

using Rows = std::vector<std::array<std::string, 3>>;

TEST(ModelTypes, DecideWhatTheKeysMean) {
  for (const auto& [type, keys, blocks] :
       Rows{{"llama", kSizes, "dense swiglu 8x32"},
            {"llama", kSizes + R"("mlp_bias": true)", "dense swiglu 8x32 bias"},
            {"mistral", kSizes + R"("mlp_bias": true)", "dense swiglu 8x32"},
            {"phi", kSizes, "dense gelu_tanh 8x32 bias"},
            {"phi3", kSizes, "dense swiglu 8x32"},
            {"qwen", kSizes, "dense swiglu 8x16"},
            {"nemotron", kSizes, "dense relu2 8x32"},
            {"gemma", kSizes + R"("hidden_act": "gelu")", "dense geglu_tanh 8x32"},
            {"gemma2", kSizes + R"("hidden_act": "relu")", "dense geglu_tanh 8x32"},
            {"modernbert", kSizes + R"("decoder_bias": true)", "dense geglu 8x32"},
            {"gpt_neox", kSizes + R"("hidden_act": "gelu_fast")", "dense gelu_tanh 8x32 bias"},
            {"gpt2", R"("n_embd": 8, "n_inner": null)", "dense gelu_tanh 8x32 bias"},
            {"gpt2", R"("n_embd": 8, "n_inner": 20)", "dense gelu_tanh 8x20 bias"},
            {"openai-gpt", R"("n_embd": 8, "afn": "gelu")", "dense gelu_tanh 8x32 bias"},
            {"bloom", R"("n_embed": 8)", "dense gelu_tanh 8x32 bias"},
            {"falcon", R"("hidden_size": 8)", "dense gelu 8x32"},
            {"t5", R"("d_model": 8, "d_ff": 32)", "dense relu 8x32"},
            {"t5", R"("d_model": 8, "d_ff": 32, "feed_forward_proj": "gated-gelu")", "dense geglu_tanh 8x32"},
            {"lfm2", R"("hidden_size": 8, "block_ff_dim": 100, "block_multiple_of": 16)", "dense swiglu 8x80"},
            {"bart", R"("d_model": 8, "encoder_ffn_dim": 32, "decoder_ffn_dim": 16)",
             "dense gelu 8x32 bias; dense gelu 8x16 bias"},
            {"gemma4_text", kSizes + R"("use_double_wide_mlp": true, "num_kv_shared_layers": 2)",
             "dense geglu_tanh 8x32; dense geglu_tanh 8x64"},
            {"gemma3", R"("text_config": {"hidden_size": 8}, "vision_config": {"hidden_size": 4})",
             "dense geglu_tanh 8x9216"},
            {"llava", R"("text_config": {"model_type": "phi", "hidden_size": 8})", "dense gelu_tanh 8x8192 bias"},
            {"qwen2_vl", kSizes, "dense swiglu 8x32"}}) {
    EXPECT_EQ(summary(type, keys), blocks) << type << ": " << keys;
  }
}

TEST(ModelTypes, GiveThePartsThatSomeLayerHas) {
  for (const auto& [type, keys, blocks] :
       Rows{{"mixtral", kExperts, "expert swiglu 8x32 2/8"},
            {"gpt_oss", kExperts + R"("hidden_act": "silu")", "expert swiglu_clamped 8x32 bias 2/128"},
            {"qwen3_moe", kExperts, "expert swiglu 8x4 2/128"},
            {"qwen3_moe", kExperts + R"("mlp_only_layers": [3])", "dense swiglu 8x32; expert swiglu 8x4 2/128"},
            {"qwen3_moe", kExperts + R"("decoder_sparse_step": 5)", "dense swiglu 8x32"},
            {"deepseek_v3", kExperts, "dense swiglu 8x32; expert swiglu 8x4 2/256; shared swiglu 8x4"},
            {"deepseek_v3", kExperts + R"("first_k_dense_replace": 0, "n_shared_experts": 3)",
             "expert swiglu 8x4 2/256; shared swiglu 8x12"},
            {"deepseek_v2", kExperts + R"("n_shared_experts": null)", "expert swiglu 8x4 2/64"},
            {"llama4_text", kExperts, "expert swiglu 8x32 2/16; shared swiglu 8x32"},
            {"llama4_text", kExperts + R"("interleave_moe_layer_step": 2, "intermediate_size_mlp": 64)",
             "dense swiglu 8x64; expert swiglu 8x32 2/16; shared swiglu 8x32"},
            {"granitemoehybrid", kSizes + R"("num_local_experts": 0, "shared_intermediate_size": 6)",
             "dense swiglu 8x6"},
            {"nemotron_h", kExperts + R"("hybrid_override_pattern": "M-*")", "dense relu2 8x32"},
            {"nemotron_h", kExperts + R"("layers_block_type": ["mamba", "moe"], "moe_latent_size": 2)",
             "expert relu2 2x4 2/8; shared relu2 8x7688"}}) {
    EXPECT_EQ(summary(type, keys), blocks) << type << ": " << keys;
  }
}

TEST(ModelTypes, RefuseRatherThanGuess) {
  for (const auto& [type, keys, message] :
       Rows{{"mamba", kSizes, "config.json: this \"mamba\" model has no feed-forward block"},
            {"nemotron_h", R"("hybrid_override_pattern": "MM*")",
             "none of this model's layers has a feed-forward block"},
            {"bitnet", kSizes, "--d 8 --hidden 32 --block reglu2 --bias no"},
            {"gpt_oss", R"("swiglu_limit": 10.0)", "not at 7"},
            {"llama", R"("hidden_act": "mish")", R"("hidden_act": "mish": ffnbench has no gated block)"},
            {"llama", R"("hidden_size": "8")",
             R"("hidden_size": "8": a whole number from 1 to 2147483647 is needed, without)"},
            {"llama", R"("hidden_size": null)", R"("hidden_size": null)"},
            {"llama", R"("intermediate_size": Infinity)", "a whole number"},
            {"llama", R"("intermediate_size": 8.5)", "a whole number"},
            {"llama", R"("mlp_bias": "false")", "true or false"},
            {"qwen", R"("hidden_size": 8)", R"("intermediate_size": (missing))"},
            {"mixtral", R"("num_experts_per_tok": 9)", "from 1 to 8"},
            {"qwen3_moe", R"("decoder_sparse_step": 0)", "other than zero"},
            {"qwen3_moe", R"("num_hidden_layers": 1000000000)", "from 1 to 1024"},
            {"gemma3", R"("vision_config": {})", "\"text_config\" is missing"},
            {"llava", R"("text_config": {"model_type": "novel"})", "text_config: model_type \"novel\" is not one"},
            {"novel", kSizes + R"("hidden_act": "silu")", "hidden_size = 8, intermediate_size = 32"},
            {"novel", kSizes + R"("hidden_act": "silu")",
             "--d 8 --hidden 32 --block swiglu --bias yes,no    (if gated)"},
            {"phi", R"("n_embd": 8, "n_inner": 32)", "are not those of model_type \"phi\""},
            {"novel", R"("size": 3)", "none of the usual keys"}}) {
    EXPECT_TRUE(has(refusal([&] { summary(type, keys); }), message));
  }
}

TEST(ModelTypes, AreWellFormed) {
  const std::set<std::string> prose = {"like", "defaults", "refuse", "differs"};
  const std::set<std::string> formulas = {"d",
                                          "hidden",
                                          "gated",
                                          "bias",
                                          "activation",
                                          "layers",
                                          "skip",
                                          "routed",
                                          "experts",
                                          "expert_d",
                                          "text_model",
                                          "expert_bias",
                                          "expert_hidden",
                                          "shared_hidden",
                                          "refuse_if",
                                          "differs_if",
                                          "experts_per_token"};
  EXPECT_GE(model_types().size(), 60U);
  for (const auto& [type, fields] : model_types()) {
    const boost::json::object& entry = fields.as_object();
    for (const auto& [field, value] : entry) {
      if (prose.contains(field)) continue;
      EXPECT_TRUE(formulas.contains(field)) << type << '.' << field;
      if (value.is_string()) Formula{value.get_string()};
    }
    if (entry.contains("refuse") || entry.contains("differs")) continue;
    Json config = parse_config(R"({"hidden_size": 8, "d_model": 8, "dim": 8, "encoder": {"hidden_size": 8},
        "intermediate_size": 32, "moe_intermediate_size": 4, "num_hidden_layers": 4, "n_routed_experts": 16,
        "num_experts_per_tok": 2})",
                               "");
    config.as_object()["model_type"] = type;
    EXPECT_FALSE(blocks_in(config).empty()) << type;
  }
}

RC_GTEST_PROP(ModelTypes, AnyValueGivesSoundBlocksOrARefusal, ()) {
  const auto* type =
      std::next(model_types().begin(), *rc::gen::inRange<int>(0, static_cast<int>(model_types().size())));
  const boost::json::array values = {0, -1, 3, 64, 2.5, 1e300, true, nullptr, "", "gelu", {1, 2}, {{"name", 1}}};
  boost::json::object config;
  config["model_type"] = type->key();
  const Json& defaults = member_of(type->value(), "defaults");
  for (const auto& entry : defaults.is_null() ? boost::json::object() : defaults.as_object()) {
    if (*rc::gen::inRange(0, 4) == 0) config[entry.key()] = values[*rc::gen::inRange<std::size_t>(0, values.size())];
  }
  try {
    for (const Case& block : blocks_in(config)) {
      RC_ASSERT(block.d > 0 && block.d <= kMaxSize && block.hidden > 0 && block.hidden <= kMaxSize);
      RC_ASSERT(block.origin.experts_per_token <= block.origin.experts);
    }
  } catch (const InputError& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("config.json: "));
  }
}

TEST(BuiltInModels, LoadByTheirNames) {
  const std::vector<Model> models = built_in_models();
  EXPECT_GE(models.size(), 30U);
  for (const Model& model : models) EXPECT_EQ(load_model(model.name).blocks, model.blocks);
  EXPECT_EQ(flags_for(load_model("Llama-3.1-8B").blocks.at(0)), "--d 4096 --hidden 14336 --block swiglu --bias no");
  EXPECT_TRUE(has(refusal([] { load_model("lama-3.1-8b"); }), "did you mean \"llama-3.1-8b\"?"));
}

// Latin-1 `text` as UTF-16 or UTF-32.
std::string encoded(std::string_view text, std::size_t unit_bytes, bool big_endian) {
  std::string bytes(text.size() * unit_bytes, '\0');
  for (std::size_t i = 0; i < text.size(); ++i) bytes[i * unit_bytes + (big_endian ? unit_bytes - 1 : 0)] = text[i];
  return bytes;
}

TEST(ConfigFile, IsReadAsPythonWritesAndEditorsSaveIt) {
  using namespace std::string_literals;
  const std::string text = "{\r\n\"limit\": [-Infinity, NaN, Infinity,], /* old */ \"d\": 1, \"d\": 8, // new\r\n}\r\n";
  for (const std::string& bytes :
       {text, "\xEF\xBB\xBF" + text, "\xFF\xFE" + encoded(text, 2, false), "\xFE\xFF" + encoded(text, 2, true),
        "\xFF\xFE\0\0"s + encoded(text, 4, false), "\0\0\xFE\xFF"s + encoded(text, 4, true), encoded(text, 2, false),
        encoded(text, 2, true), encoded(text, 4, false), encoded(text, 4, true)}) {
    EXPECT_EQ(number_in(parse_config(bytes, "").at("d")), 8);
  }
  EXPECT_EQ(excerpt(parse_config(encoded("{\"a\": \"\xB5\"}", 2, true), "")), R"({"a":"\u00b5"})");
}

TEST(ConfigFile, NamesTheCauseOfARefusal) {
  for (const auto& [bytes, message] : std::vector<std::array<std::string, 2>>{
           {"", "empty"},
           {"{\n\"d\": 8\n\"e\": 9}", "config.json:3: not JSON"},
           {"{\n\"d\": 8}\n}", "config.json:3: not JSON"},
           {encoded("{\n\"d\": 8\n\"e\": 9}", 2, false), "config.json:3: not JSON"},
           {"[]", "not a JSON object"},
           {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
           {"<!doctype html>", "web page"},
           {"{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}", "nested more than 64"}}) {
    EXPECT_TRUE(has(refusal([&] { parse_config(bytes, "config.json"); }), message));
  }
}

}  // namespace
}  // namespace ffnbench
