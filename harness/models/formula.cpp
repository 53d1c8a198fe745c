#include "models/formula.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "support/text.h"

namespace ffnbench {
namespace {

using Node = Formula::Node;

constexpr int kNotPrecedence = 3;

// Zero for a token that is no binary operator.
int precedence(std::string_view token) {
  static const std::map<std::string_view, int> table = {{"or", 1}, {"and", 2}, {"==", 4}, {"!=", 4}, {"<", 4},
                                                        {"<=", 4}, {">", 4},   {">=", 4}, {"in", 4}, {"+", 5},
                                                        {"-", 5},  {"*", 6},   {"//", 6}, {"%", 6}};
  const auto found = table.find(token);
  return found == table.end() ? 0 : found->second;
}

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(trim(text)) {}

  Node whole() {
    Node root = conditional();
    expect("");
    return root;
  }

 private:
  std::string_view peek() const {
    if (rest_.empty()) return "";
    if (rest_.front() == '\'') return rest_.substr(0, rest_.find('\'', 1) + 1);
    const std::size_t word = std::ranges::find_if_not(rest_, is_word_letter) - rest_.begin();
    return rest_.substr(0, word > 0 ? word : precedence(rest_.substr(0, 2)) > 0 ? 2 : 1);
  }

  std::string take() {
    std::string token(peek());
    rest_ = trim(rest_.substr(token.size()));
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && take() == token; }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  [[noreturn]] void fail() const { throw std::logic_error("cannot parse the formula " + std::string(text_)); }

  Node conditional() {
    Node value = binary(1);
    if (!accept("if")) return value;
    Node condition = binary(1);
    expect("else");
    return {"if", {std::move(condition), std::move(value), conditional()}};
  }

  Node binary(int least_precedence) {
    Node left = accept("not") ? Node{"not", {binary(kNotPrecedence)}} : operand();
    while (precedence(peek()) >= least_precedence) {
      const std::string token = take();
      left = {token, {std::move(left), binary(precedence(token) + 1)}};
    }
    return left;
  }

  Node enclosed(std::string_view closing) {
    Node inside = conditional();
    expect(closing);
    return inside;
  }

  Node operand() {
    if (accept("len")) return {"len", {operand()}};
    Node value{take()};
    if (value.token == "(") {
      value = enclosed(")");
    } else if (!value.token.starts_with('\'') && !is_word_letter(value.token[0])) {
      fail();
    }
    if (accept("[")) return {"[", {std::move(value), enclosed("]")}};
    return value;
  }

  std::string_view text_;
  std::string_view rest_;
};

double number(const Json& value) {
  if (!value.is_number()) throw BadValue("a number is needed");
  return value.to_number<double>();
}

// Text counts as a list of its letters.
std::size_t length(const Json& list) {
  if (list.is_string()) return list.get_string().size();
  if (!list.is_array()) throw BadValue("a list is needed");
  return list.get_array().size();
}

Json item_at(const Json& list, double position) {
  if (list.is_number()) return list;
  const bool is_inside = position >= 0 && position < static_cast<double>(length(list));
  if (!is_inside) throw BadValue("the list needs a value for every layer");
  const auto index = static_cast<std::size_t>(position);
  return list.is_string() ? Json(list.get_string().subview(index, 1)) : list.get_array()[index];
}

// The JSON library holds 1 and 1.0 to be different, and Python does not.
bool are_equal(const Json& one, const Json& other) {
  return one.is_number() ? number_in(one) == number_in(other) : one == other;
}

bool contains(const Json& list, const Json& item) {
  if (list.is_string() && item.is_string()) {
    return list.get_string().find(item.get_string()) != boost::json::string::npos;
  }
  if (!list.is_array() && !list.is_null()) throw BadValue(item.is_string() ? "text is needed" : "a list is needed");
  return list.is_array() &&
         std::ranges::any_of(list.get_array(), [&](const Json& each) { return are_equal(each, item); });
}

Json calculate(std::string_view token, double left, double right) {
  if (token == "<") return left < right;
  if (token == "<=") return left <= right;
  if (token == ">") return left > right;
  if (token == ">=") return left >= right;
  if (token == "+") return left + right;
  if (token == "-") return left - right;
  if (token == "*") return left * right;
  if (right == 0) throw BadValue("a number other than zero is needed");
  const double quotient = std::floor(left / right);
  return token == "//" ? quotient : left - quotient * right;
}

Json leaf_value(const std::string& token, const Formula::Lookup& lookup) {
  if (token == "None") return nullptr;
  if (token.front() == '\'') return boost::json::string(token.substr(1, token.size() - 2));
  if (std::isdigit(static_cast<unsigned char>(token.front())) != 0) return std::stoll(token);
  return lookup(token);
}

Json value_of(const Node& node, const Formula::Lookup& lookup) {
  const std::string& token = node.token;
  if (node.operands.empty()) return leaf_value(token, lookup);
  const auto operand = [&](std::size_t index) { return value_of(node.operands[index], lookup); };
  const Json first = operand(0);
  if (token == "if") return operand(is_true(first) ? 1 : 2);
  if (token == "or") return is_true(first) ? first : operand(1);
  if (token == "and") return is_true(first) ? operand(1) : first;
  if (token == "not") {
    if (first.is_string()) throw BadValue("true or false is needed");  // "false" would count as true
    return !is_true(first);
  }
  if (token == "len") return length(first);
  const Json second = operand(1);
  if (token == "==") return are_equal(first, second);
  if (token == "!=") return !are_equal(first, second);
  if (token == "in") return contains(second, first);
  if (token == "[") return item_at(first, number(second));
  return calculate(token, number(first), number(second));
}

}  // namespace

Formula::Formula(std::string_view text) : root_(Parser(text).whole()) {}

Json Formula::evaluate(const Lookup& lookup) const { return value_of(root_, lookup); }

bool is_true(const Json& value) {
  if (value.is_bool()) return value.get_bool();
  if (value.is_number()) return number(value) != 0;
  if (value.is_object()) return !value.get_object().empty();
  return !value.is_null() && length(value) > 0;
}

}  // namespace ffnbench
