#pragma once

#include <iosfwd>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "results/result_file.h"

// JSON for the types in fields.h and report_fields.h. The JSON library is slow to compile, so it stays behind this
// header.
namespace ffnbench {

class JsonError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One line, ending in a newline.
template <typename Value>
std::string to_json_line(const Value& value);

// Unknown fields are ignored. Throws JsonError, naming the field at fault.
template <typename Value>
Value from_json(std::string_view text);

// These two give each result a line of its own, which suits grep and diff.
template <typename Document>
std::string to_json_document(const Document& document);
void write_plan_json(std::ostream& out, std::span<const Case> cases);

bool is_utf8(const std::string& text);

}  // namespace ffnbench
