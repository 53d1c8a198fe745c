#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

// Structs as JSON. A struct takes part through a `for_each_field(value, field)` that calls `field(name, member)` in
// file order: with an lvalue for what is stored, and an rvalue for what is derived and only written.
//
// The JSON library is slow to compile, so these functions are defined in json_codec.h, and each folder instantiates
// them for its own types in its json.cpp.
namespace ffnbench {

class JsonError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Lets one `for_each_field` serve both reading and writing.
template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

// Specialised for a type that is stored as a string, with `write(value)` and `read(text)`. The latter gives an
// optional, which is empty for an unknown name.
template <typename Value>
struct JsonString;

// Set for the elements of the lists that grow with the number of cases.
template <typename Value>
inline constexpr bool kIsJsonRow = false;

// Set for a document whose optional fields are left out if empty, and otherwise take one line.
template <typename Document>
inline constexpr bool kOmitsEmptyFields = false;

// One line, ending in a newline.
template <typename Value>
std::string to_json_line(const Value& value);

// Indented, but with each row on a line of its own, which suits grep and diff.
template <typename Document>
std::string to_json_document(const Document& document);

// Unknown fields are ignored. Throws JsonError, naming the field at fault.
template <typename Value>
Value from_json(std::string_view text);

}  // namespace ffnbench
