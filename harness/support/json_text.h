#pragma once

#include <boost/json/value.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/json.h"

// Between JSON text and a tree of values.
namespace ffnbench {

using Json = boost::json::value;

inline constexpr int kMaxNesting = 64;  // of lists and objects

enum class JsonDialect {
  strict,
  lenient,  // also comments, trailing commas, and the bare Infinity and NaN that Python writes
};

class JsonSyntaxError : public JsonError {
 public:
  enum class Cause { ends_early, too_deep, other };

  JsonSyntaxError(const std::string& problem, Cause why, std::ptrdiff_t where)
      : JsonError(problem), cause(why), line(where) {}
  Cause cause;
  std::ptrdiff_t line;
};

// `text` is UTF-8, with or without a byte order mark. Of a repeated key the last counts. Throws JsonSyntaxError.
Json parse_json(std::string_view text, JsonDialect dialect);

// On one line, or indented by two spaces. Bytes that are not UTF-8 are replaced, and Infinity and NaN become null.
std::string print_json(const Json& json);
std::string print_json_indented(const Json& json);

inline std::optional<double> number_in(const Json& json) {
  return json.is_number() ? std::optional(json.to_number<double>()) : std::nullopt;
}

// Null if `json` is no object, or lacks the key.
const Json& member_of(const Json& json, std::string_view key);

}  // namespace ffnbench
