#include "support/json_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "support/unicode.h"

namespace ffnbench {
namespace {

// The library's serialiser cannot indent, and writes 100.0 as 1E2.
class Printer {
 public:
  explicit Printer(bool indents) : indents_(indents) {}

  std::string print(const Json& json) && {
    add(json);
    return std::move(text_);
  }

 private:
  void add(const Json& json) {
    if (json.is_object()) {
      add_all('{', json.get_object(), '}');
    } else if (json.is_array()) {
      add_all('[', json.get_array(), ']');
    } else if (json.is_string()) {
      add_string(json.get_string());
    } else if (json.is_double()) {
      add_double(json.get_double());
    } else {
      text_ += boost::json::serialize(json);
    }
  }

  void add(const boost::json::key_value_pair& member) {
    add_string(member.key());
    text_ += indents_ ? ": " : ":";
    add(member.value());
  }

  void add_all(char opening, const auto& items, char closing) {
    text_ += opening;
    ++depth_;
    for (const auto& item : items) {
      if (&item != &*items.begin()) text_ += ',';
      break_line();
      add(item);
    }
    --depth_;
    if (!items.empty()) break_line();
    text_ += closing;
  }

  // What a crashing worker prints, or a command line holds, need not be UTF-8.
  void add_string(std::string_view text) {
    const std::string valid = to_valid_utf8(text);
    text_ += boost::json::serialize(boost::json::string_view(valid));
  }

  // The shortest digits that read back exactly, with a point so that other readers do not take it for an integer.
  void add_double(double number) {
    const std::string digits = std::isfinite(number) ? fmt::to_string(number) : "null";
    text_ += digits;
    if (digits.find_first_not_of("-0123456789") == std::string::npos) text_ += ".0";
  }

  void break_line() {
    if (indents_) text_.append(1, '\n').append(2 * depth_, ' ');
  }

  bool indents_;
  std::size_t depth_ = 0;
  std::string text_;
};

}  // namespace

Json parse_json(std::string_view text, JsonDialect dialect) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  options.numbers = boost::json::number_precision::precise;
  options.allow_comments = options.allow_trailing_commas = options.allow_infinity_and_nan =
      dialect == JsonDialect::lenient;
  boost::json::parser parser({}, options);
  boost::system::error_code error;
  const std::size_t accepted = parser.write(text, error);
  if (!error) return parser.release();
  using Cause = JsonSyntaxError::Cause;
  const Cause cause = error == boost::json::error::incomplete ? Cause::ends_early
                      : error == boost::json::error::too_deep ? Cause::too_deep
                                                              : Cause::other;
  throw JsonSyntaxError(error.message(), cause, 1 + std::ranges::count(text.substr(0, accepted), '\n'));
}

std::string print_json(const Json& json) { return Printer(false).print(json); }

std::string print_json_indented(const Json& json) { return Printer(true).print(json); }

const Json& member_of(const Json& json, std::string_view key) {
  static const Json kNull;
  const Json* found = json.is_object() ? json.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : kNull;
}

}  // namespace ffnbench
