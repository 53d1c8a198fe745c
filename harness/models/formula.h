#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/json_text.h"

namespace ffnbench {

// A value that does not suit the operator applied to it.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An expression over a config's keys, such as `n_inner or 4 * n_embd`. It is a subset of Python, so that the table of
// model types can say what the modelling code says:
//   a if c else b   or   and   not   == != < <= > >= in   + -   * // %   len(a)   a[i]   (a)   12   'text'   None
// Unlike in Python, a number may be indexed: it stands for a list that has it for every layer.
class Formula {
 public:
  using Lookup = std::function<Json(const std::string& key)>;

  struct Node {
    std::string token;  // an operator if there are operands, and otherwise a literal or a key
    std::vector<Node> operands{};
  };

  explicit Formula(std::string_view text);  // throws std::logic_error, since formulas are part of the program

  Json evaluate(const Lookup& lookup) const;  // throws BadValue

 private:
  Node root_;
};

// As in Python: all but None, False, zero, and empty text and lists.
bool is_true(const Json& value);

}  // namespace ffnbench
