#include "results/json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "ffn/cost.h"
#include "results/check_report.h"
#include "results/fields.h"
#include "results/plot_rows.h"
#include "results/report_fields.h"
#include "support/enum_name.h"
#include "support/files.h"

namespace ffnbench {
namespace {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

template <typename Value, template <typename...> typename Template>
constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <typename Value>
OrderedJson encode(const Value& value);

auto field_writer(OrderedJson& object) {
  return [&object](const char* name, const auto& value) { object[name] = encode(value); };
}

template <typename Value>
OrderedJson encode(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<Value, BlockType>) {
    return value.name;
  } else if constexpr (kIsA<Value, std::optional>) {
    return value ? encode(*value) : nullptr;
  } else if constexpr (kIsA<Value, std::vector>) {
    OrderedJson array = OrderedJson::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else if constexpr (kIsA<Value, std::map>) {
    OrderedJson object = OrderedJson::object();
    for (const auto& [key, element] : value) object[encode(key).template get<std::string>()] = encode(element);
    return object;
  } else {
    OrderedJson object = OrderedJson::object();
    for_each_field(value, field_writer(object));
    return object;
  }
}

// Thrown up through `decode`, which adds to the path at each level.
struct Mismatch : std::exception {
  Mismatch(std::string where, std::string what) : path(std::move(where)), problem(std::move(what)) {}
  std::string path;
  std::string problem;
};

void expect(bool holds, const Json& json, std::string_view kind) {
  if (!holds) throw Mismatch("", json.is_null() ? "is missing" : fmt::format("should be {}", kind));
}

template <typename Value>
Value known(const std::optional<Value>& found, const std::string& name) {
  if (!found) throw Mismatch("", fmt::format("is \"{}\", which this version of ffnbench does not know", name));
  return *found;
}

template <typename Value>
Value decode(const Json& json);

template <typename Value>
Value decode_part(const Json& json, const auto& step) {
  try {
    return decode<Value>(json);
  } catch (Mismatch& mismatch) {
    mismatch.path = fmt::format("/{}{}", step, mismatch.path);
    throw;
  }
}

// What the types of the fields leave open, and the code that follows relies on.
void check_ranges(const auto& /*value*/) {}

void check_ranges(const Record& record) {
  if (!has_possible_size(record.spec)) {
    throw Mismatch("", "has a d, hidden or batch that is 0 or too large");
  }
}

void check_ranges(const Shard& shard) {
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMaxShards) {
    throw Mismatch("", fmt::format("cannot be part {} of {}", shard.index, shard.count));
  }
}

void check_ranges(const UnfinishedCase& unfinished) {
  if (unfinished.rounds.empty() || unfinished.rounds_done > std::ssize(unfinished.rounds)) {
    throw Mismatch("/rounds", "lacks a round");
  }
}

template <typename Value>
Value decode_object(const Json& json) {
  static const Json kNull;
  expect(json.is_object(), json, "an object");
  Value value{};
  if constexpr (kIsA<Value, std::map>) {
    for (const auto& [key, element] : json.items()) {
      value[decode_part<typename Value::key_type>(key, key)] = decode_part<typename Value::mapped_type>(element, key);
    }
  } else {
    for_each_field(value, [&]<typename Field>(const char* name, Field&& field) {
      if constexpr (std::is_lvalue_reference_v<Field>) {
        const auto found = json.find(name);
        field = decode_part<std::remove_reference_t<Field>>(found == json.end() ? kNull : *found, name);
      }
    });
    check_ranges(value);
  }
  return value;
}

template <typename Value>
Value decode(const Json& json) {
  if constexpr (std::is_enum_v<Value>) {
    const auto name = decode<std::string>(json);
    return known(magic_enum::enum_cast<Value>(name), name);
  } else if constexpr (std::is_same_v<Value, BlockType>) {
    const auto name = decode<std::string>(json);
    return known(find_block_type(name), name);
  } else if constexpr (std::is_same_v<Value, bool>) {
    expect(json.is_boolean(), json, "true or false");
    return json.get<bool>();
  } else if constexpr (std::is_integral_v<Value>) {
    expect(json.is_number_unsigned() && std::in_range<Value>(json.get<std::uint64_t>()), json, "a whole number");
    return json.get<Value>();
  } else if constexpr (std::is_floating_point_v<Value>) {
    expect(json.is_number() && json.get<Value>() >= 0, json, "a number, and not negative");
    return json.get<Value>();
  } else if constexpr (std::is_same_v<Value, std::string>) {
    expect(json.is_string(), json, "text");
    return json.get<std::string>();
  } else if constexpr (kIsA<Value, std::optional>) {
    return json.is_null() ? Value() : decode<typename Value::value_type>(json);
  } else if constexpr (kIsA<Value, std::vector>) {
    expect(json.is_array(), json, "a list");
    Value list;
    for (const Json& element : json) list.push_back(decode_part<typename Value::value_type>(element, list.size()));
    return list;
  } else {
    return decode_object<Value>(json);
  }
}

// Before the parser, which sets no limit and takes far more memory for a bracket than the text does.
void check_nesting(std::string_view text) {
  std::ptrdiff_t depth = 0;
  bool in_text = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    if (letter == '"') in_text = !in_text;
    if (in_text) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > kMaxNesting) {
      throw JsonError(fmt::format("nested more than {} deep; give a file that `ffnbench run` wrote", kMaxNesting));
    }
  }
}

Json parse(std::string_view text) {
  check_nesting(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) throw JsonError("the JSON ends too early; was the file cut short?");
    const auto line = 1 + std::ranges::count(text.substr(0, error.byte), '\n');
    const std::string where = text.find('\n') == std::string_view::npos ? "it" : fmt::format("line {}", line);
    throw JsonError(fmt::format("{} is not JSON in UTF-8; give a file that `ffnbench run` wrote", where));
  } catch (const Json::out_of_range&) {
    throw JsonError("a number in it is too large");
  }
}

void check_format(const Json& json) {
  if (!json.contains("format") || !json.contains("results") || !json["format"].is_number()) {
    throw JsonError(R"(not an ffnbench result file, which has a "format" number and "results")");
  }
  if (json["format"] != kResultFormat) {
    throw JsonError(fmt::format("has result format {}, and this ffnbench reads format {}; use a newer ffnbench",
                                json["format"].dump(), kResultFormat));
  }
}

// What a crashing worker prints, or a command line holds, need not be UTF-8.
std::string dump(const OrderedJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, OrderedJson::error_handler_t::replace);
}

// The lists that grow with the cases.
template <typename List>
constexpr bool kIsRows =
    std::is_same_v<List, std::vector<Record>> || std::is_same_v<List, std::vector<CaseComparison>> ||
    std::is_same_v<List, std::vector<GbenchRow>> || std::is_same_v<List, std::vector<ActionRow>>;

std::string dump_rows(const auto& rows) {
  std::string text = "[";
  for (const auto& row : rows) text += (&row == rows.data() ? "\n" : ",\n") + dump(encode(row));
  return text + "\n]";
}

}  // namespace

template <typename Value>
std::string to_json_line(const Value& value) {
  return dump(encode(value)) + '\n';
}

template <typename Value>
Value from_json(std::string_view text) {
  const Json json = parse(text);
  if constexpr (std::is_same_v<Value, ResultFile>) check_format(json);
  try {
    return decode<Value>(json);
  } catch (const Mismatch& mismatch) {
    throw JsonError(fmt::format("{} {}", mismatch.path.empty() ? "the value" : mismatch.path, mismatch.problem));
  }
}

template <typename Document>
std::string to_json_document(const Document& document) {
  if constexpr (kIsRows<Document>) {
    return dump_rows(document) + '\n';
  } else {
    std::string text;
    for_each_field(document, [&]<typename Field>(const char* name, const Field& value) {
      constexpr bool kIsExtra = std::is_same_v<Document, ResultFile> && kIsA<Field, std::optional>;
      if constexpr (kIsExtra) {
        if (!value) return;
      }
      text += fmt::format("{}\n\"{}\": ", text.empty() ? "{" : ",", name);
      if constexpr (kIsRows<Field>) {
        text += dump_rows(value);
      } else {
        text += dump(encode(value), kIsExtra ? -1 : 2);
      }
    });
    return text + "\n}\n";
  }
}

void write_plan_json(std::ostream& out, std::span<const Case> cases) {
  out << "{\"results\": [";
  for (const Case& spec : cases) {
    const Record record = planned_record(spec);
    OrderedJson object;
    object["case"] = record.id;
    for_each_field(spec, field_writer(object));
    for_each_cost_field(record, field_writer(object));
    out << (&spec == cases.data() ? "\n" : ",\n") << dump(object);
  }
  out << "\n]}\n";
}

bool is_utf8(const std::string& text) { return Json::parse(dump(text)) == text; }

template std::string to_json_line(const Greeting&);
template std::string to_json_line(const Inventory&);
template std::string to_json_line(const JournalEntry&);
template std::string to_json_line(const PlotRows&);
template std::string to_json_line(const Reply&);
template std::string to_json_line(const Request&);
template std::string to_json_line(const RunInfo&);
template std::string to_json_document(const CheckReport&);
template std::string to_json_document(const Comparison&);
template std::string to_json_document(const GbenchFile&);
template std::string to_json_document(const ResultFile&);
template std::string to_json_document(const std::vector<ActionRow>&);
template Greeting from_json(std::string_view);
template Inventory from_json(std::string_view);
template JournalEntry from_json(std::string_view);
template Reply from_json(std::string_view);
template Request from_json(std::string_view);
template ResultFile from_json(std::string_view);
template RunInfo from_json(std::string_view);

}  // namespace ffnbench
