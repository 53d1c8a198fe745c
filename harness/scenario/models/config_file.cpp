#include "scenario/models/config_file.h"

#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>

#include <algorithm>

#include "support/files.h"
#include "support/input_error.h"
#include "support/integers.h"
#include "support/text.h"

namespace ffnbench {
namespace {

using nlohmann::json;

constexpr std::int64_t kMaxFileBytes = 16 * kMiB;
constexpr std::string_view kFix = "give the model's config.json as it was published";

std::string text_of(const rapidjson::Value& value) { return {value.GetString(), value.GetStringLength()}; }

// Stops the parser at the limit on nesting, before anything has been built.
struct NestingGuard : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, NestingGuard> {
  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): RapidJSON's interface
  bool StartObject() { return ++depth <= kMaxNesting; }
  bool StartArray() { return StartObject(); }
  bool EndObject(rapidjson::SizeType /*count*/) { return --depth >= 0; }
  bool EndArray(rapidjson::SizeType count) { return EndObject(count); }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

  int depth = 0;
};

json converted(const rapidjson::Value& value) {
  if (value.IsBool()) return value.GetBool();
  if (value.IsInt64()) return value.GetInt64();
  if (value.IsNumber()) return value.GetDouble();
  if (value.IsString()) return text_of(value);
  if (value.IsNull()) return nullptr;
  json items = value.IsArray() ? json::array() : json::object();
  if (value.IsArray()) {
    for (const auto& item : value.GetArray()) items.push_back(converted(item));
  } else {  // of a repeated key the last counts, as in Python
    for (const auto& item : value.GetObject()) items[text_of(item.name)] = converted(item.value);
  }
  return items;
}

// What people get in place of the file when a download goes wrong.
void refuse_stand_ins(std::string_view bytes, std::string_view source) {
  const auto refuse = [&](std::string_view problem) { throw InputError(fmt::format("{}: {}", source, problem)); };
  bytes = trim(bytes);
  if (bytes.starts_with("version https://git-lfs")) refuse("a Git LFS pointer, not the file; run `git lfs pull`");
  if (bytes.starts_with('<')) refuse("a web page, not JSON; download the raw file");
  if (bytes.starts_with("GGUF")) refuse("a GGUF file; give the config.json of the model that it was made from");
}

}  // namespace

json parse_config(std::string_view bytes, std::string_view source) {
  constexpr unsigned kFlags = rapidjson::kParseNanAndInfFlag | rapidjson::kParseFullPrecisionFlag |
                              rapidjson::kParseIterativeFlag | rapidjson::kParseCommentsFlag |
                              rapidjson::kParseTrailingCommasFlag;
  refuse_stand_ins(bytes, source);
  const auto read = [&](auto parse) {
    rapidjson::MemoryStream memory(bytes.data(), bytes.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> text(memory);
    parse(text);
  };
  using Encoding = rapidjson::AutoUTF<unsigned>;
  NestingGuard guard;
  read([&](auto& text) { rapidjson::GenericReader<Encoding, rapidjson::UTF8<>>().Parse<kFlags>(text, guard); });
  if (guard.depth > kMaxNesting) {
    throw InputError(fmt::format("{}: nested more than {} deep; {}", source, kMaxNesting, kFix));
  }
  rapidjson::Document document;
  read([&](auto& text) { document.ParseStream<kFlags, Encoding>(text); });
  if (document.HasParseError()) {
    const auto line = std::ranges::count(bytes.substr(0, document.GetErrorOffset()), '\n') + 1;
    std::string_view problem = rapidjson::GetParseError_En(document.GetParseError());
    if (problem.ends_with('.')) problem.remove_suffix(1);
    throw InputError(fmt::format("{}:{}: not JSON ({}); {}", source, line, problem, kFix));
  }
  if (!document.IsObject()) throw InputError(fmt::format("{}: not a JSON object; {}", source, kFix));
  return converted(document);
}

json read_config(const std::filesystem::path& path) {
  return parse_config(read_file(path, kMaxFileBytes), path.string());
}

const json* find_value(const json& config, std::string_view dotted_key) {
  const json* value = &config;
  for (const std::string_view key : split(dotted_key, '.')) {
    const auto found = value->find(key);
    if (found == value->end()) return nullptr;
    value = &*found;
  }
  return value;
}

std::string excerpt(const json& value) {
  constexpr std::size_t kMaxLength = 60;
  const std::string text = value.dump(-1, ' ', true, json::error_handler_t::replace);
  return text.size() > kMaxLength ? text.substr(0, kMaxLength) + "…" : text;
}

}  // namespace ffnbench
