#include "models/config_file.h"

#include <fmt/format.h>

#include "support/files.h"
#include "support/input_error.h"
#include "support/integers.h"
#include "support/text.h"
#include "support/unicode.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kMaxFileBytes = 16 * kMiB;
constexpr std::string_view kFix = "give the model's config.json as it was published";

// What people get in place of the file when a download goes wrong.
void refuse_failed_download(std::string_view bytes, std::string_view source) {
  const auto refuse = [&](std::string_view problem) { throw InputError(fmt::format("{}: {}", source, problem)); };
  bytes = trim(bytes);
  if (bytes.starts_with("version https://git-lfs")) refuse("a Git LFS pointer, not the file; run `git lfs pull`");
  if (bytes.starts_with('<')) refuse("a web page, not JSON; download the raw file");
  if (bytes.starts_with("GGUF")) refuse("a GGUF file; give the config.json of the model that it was made from");
}

}  // namespace

Json parse_config(std::string_view bytes, std::string_view source) {
  refuse_failed_download(bytes, source);
  const std::string text = transcode_to_utf8(bytes);
  try {
    Json config = parse_json(text, JsonDialect::lenient);
    if (!config.is_object()) throw InputError(fmt::format("{}: not a JSON object; {}", source, kFix));
    return config;
  } catch (const JsonSyntaxError& error) {
    if (error.cause == JsonSyntaxError::Cause::too_deep) {
      throw InputError(fmt::format("{}: nested more than {} deep; {}", source, kMaxNesting, kFix));
    }
    const std::string_view problem = trim(text).empty() ? "the document is empty" : error.what();
    throw InputError(fmt::format("{}:{}: not JSON ({}); {}", source, error.line, problem, kFix));
  }
}

Json read_config(const std::filesystem::path& path) {
  return parse_config(read_file(path, kMaxFileBytes), path.string());
}

const Json* find_value(const Json& config, std::string_view dotted_key) {
  const Json* value = &config;
  for (const std::string_view key : split(dotted_key, '.')) {
    value = value->is_object() ? value->get_object().if_contains(key) : nullptr;
    if (value == nullptr) break;
  }
  return value;
}

std::string excerpt(const Json& value) {
  constexpr std::size_t kMaxLength = 60;
  const std::string text = escape_non_ascii(print_json(value));
  return text.size() > kMaxLength ? text.substr(0, kMaxLength) + "…" : text;
}

}  // namespace ffnbench
