#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/enum_name.h"
#include "support/json.h"
#include "support/json_text.h"

// The definitions of json.h's templates. Only a folder's json.cpp includes this.
namespace ffnbench {

// A value that does not suit its field. Each level of the decoder adds to the path as this passes through it. A
// struct may have a `check_fields(value)` that throws it, for what the types of its fields leave open.
struct JsonMismatch : std::exception {
  JsonMismatch(std::string where, std::string what) : path(std::move(where)), problem(std::move(what)) {}
  std::string path;
  std::string problem;
};

template <typename Enum>
  requires std::is_enum_v<Enum>
struct JsonString<Enum> {
  static std::string_view write(Enum value) { return name_of(value); }
  static std::optional<Enum> read(std::string_view name) { return magic_enum::enum_cast<Enum>(name); }
};

template <>
struct JsonString<std::string> {
  static std::string_view write(const std::string& text) { return text; }
  static std::optional<std::string> read(std::string_view text) { return std::string(text); }
};

namespace json_codec {

template <typename Value, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <typename Value>
concept StoredAsString = requires(const Value& value) { JsonString<Value>::write(value); };

template <typename List>
concept Rows = kIsA<List, std::vector> && kIsJsonRow<typename List::value_type>;

template <typename Value>
Json encode(const Value& value) {
  if constexpr (StoredAsString<Value>) {
    return boost::json::string(JsonString<Value>::write(value));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else if constexpr (kIsA<Value, std::optional>) {
    return value ? encode(*value) : Json();
  } else if constexpr (kIsA<Value, std::vector>) {
    boost::json::array array;
    array.reserve(value.size());
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else if constexpr (kIsA<Value, std::map>) {
    boost::json::object object;
    for (const auto& [key, element] : value) object[JsonString<typename Value::key_type>::write(key)] = encode(element);
    return object;
  } else {
    boost::json::object object;
    for_each_field(value, [&](const char* name, const auto& field) { object[name] = encode(field); });
    return object;
  }
}

inline void expect(bool holds, const Json& json, std::string_view kind) {
  if (!holds) throw JsonMismatch("", json.is_null() ? "is missing" : fmt::format("should be {}", kind));
}

template <typename Value>
Value decode(const Json& json);

template <typename Value>
Value decode_part(const Json& json, const auto& step) {
  try {
    return decode<Value>(json);
  } catch (JsonMismatch& mismatch) {
    mismatch.path = fmt::format("/{}{}", step, mismatch.path);
    throw;
  }
}

template <typename Value>
Value decode_object(const Json& json) {
  expect(json.is_object(), json, "an object");
  Value value{};
  if constexpr (kIsA<Value, std::map>) {
    for (const auto& member : json.get_object()) {
      const std::string_view key = member.key();
      value[decode_part<typename Value::key_type>(member.key(), key)] =
          decode_part<typename Value::mapped_type>(member.value(), key);
    }
  } else {
    for_each_field(value, [&]<typename Field>(const char* name, Field&& field) {
      if constexpr (std::is_lvalue_reference_v<Field>) {
        field = decode_part<std::remove_reference_t<Field>>(member_of(json, name), name);
      }
    });
    if constexpr (requires { check_fields(value); }) check_fields(value);
  }
  return value;
}

template <typename Value>
Value decode(const Json& json) {
  if constexpr (StoredAsString<Value>) {
    expect(json.is_string(), json, "text");
    const std::string_view text = json.get_string();
    std::optional<Value> value = JsonString<Value>::read(text);
    if (!value) throw JsonMismatch("", fmt::format("is \"{}\", which this version of ffnbench does not know", text));
    return std::move(*value);
  } else if constexpr (std::is_same_v<Value, bool>) {
    expect(json.is_bool(), json, "true or false");
    return json.get_bool();
  } else if constexpr (std::is_integral_v<Value>) {
    const bool is_whole = json.is_uint64() || (json.is_int64() && json.get_int64() >= 0);
    expect(is_whole && std::in_range<Value>(json.to_number<std::uint64_t>()), json, "a whole number");
    return json.to_number<Value>();
  } else if constexpr (std::is_floating_point_v<Value>) {
    const double number = number_in(json).value_or(-1);
    if (std::isinf(number)) throw JsonError("a number in it is too large");
    expect(number >= 0, json, "a number, and not negative");
    return number;
  } else if constexpr (kIsA<Value, std::optional>) {
    return json.is_null() ? Value() : decode<typename Value::value_type>(json);
  } else if constexpr (kIsA<Value, std::vector>) {
    expect(json.is_array(), json, "a list");
    Value list;
    list.reserve(json.get_array().size());
    for (const Json& element : json.get_array()) {
      list.push_back(decode_part<typename Value::value_type>(element, list.size()));
    }
    return list;
  } else {
    return decode_object<Value>(json);
  }
}

// These two throw JsonError.
inline Json parse(std::string_view text) {
  constexpr std::string_view kFix = "give a file that `ffnbench run` wrote";
  try {
    return parse_json(text, JsonDialect::strict);
  } catch (const JsonSyntaxError& error) {
    using Cause = JsonSyntaxError::Cause;
    if (error.cause == Cause::ends_early) throw JsonError("the JSON ends too early; was the file cut short?");
    if (error.cause == Cause::too_deep) throw JsonError(fmt::format("nested more than {} deep; {}", kMaxNesting, kFix));
    const std::string where = text.find('\n') == std::string_view::npos ? "it" : fmt::format("line {}", error.line);
    throw JsonError(fmt::format("{} is not JSON in UTF-8; {}", where, kFix));
  }
}

template <typename Value>
Value decode_document(const Json& json) {
  try {
    return decode<Value>(json);
  } catch (const JsonMismatch& mismatch) {
    throw JsonError(fmt::format("{} {}", mismatch.path.empty() ? "the value" : mismatch.path, mismatch.problem));
  }
}

std::string print_rows(const Rows auto& rows) {
  std::string text = "[";
  for (const auto& row : rows) text += (&row == rows.data() ? "\n" : ",\n") + print_json(encode(row));
  return text + "\n]";
}

}  // namespace json_codec

template <typename Value>
std::string to_json_line(const Value& value) {
  return print_json(json_codec::encode(value)) + '\n';
}

template <typename Document>
std::string to_json_document(const Document& document) {
  using namespace json_codec;
  if constexpr (Rows<Document>) {
    return print_rows(document) + '\n';
  } else {
    std::string text;
    for_each_field(document, [&]<typename Field>(const char* name, const Field& value) {
      constexpr bool kIsExtra = kOmitsEmptyFields<Document> && kIsA<Field, std::optional>;
      if constexpr (kIsExtra) {
        if (!value) return;
      }
      text += fmt::format("{}\n\"{}\": ", text.empty() ? "{" : ",", name);
      if constexpr (Rows<Field>) {
        text += print_rows(value);
      } else {
        text += kIsExtra ? print_json(encode(value)) : print_json_indented(encode(value));
      }
    });
    return text + "\n}\n";
  }
}

template <typename Value>
Value from_json(std::string_view text) {
  return json_codec::decode_document<Value>(json_codec::parse(text));
}

}  // namespace ffnbench
