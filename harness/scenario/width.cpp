#include "scenario/width.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "scenario/numbers.h"
#include "support/integers.h"
#include "support/text.h"

namespace ffnbench {
namespace {

std::int64_t derive(std::int64_t numerator, std::int64_t denominator, std::optional<std::int64_t> multiple_of) {
  constexpr std::int64_t kDefaultMultiple = 64;
  const bool whole = numerator % denominator == 0;
  return round_up(ceil_div(numerator, denominator), multiple_of.value_or(whole ? 1 : kDefaultMultiple));
}

// "3" or "3.5" as a fraction, kept exact: in floating point, 1.1 × 10 is not whole.
Width parse_decimal(std::string_view text, const Setting& where) {
  constexpr std::size_t kMaxDigits = 9;  // so that a product with d fits 64 bits
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  const std::string digits = fmt::format("{}{}", text.substr(0, point), decimals);
  if (digits.empty() || digits.size() > kMaxDigits || digits.find_first_not_of("0123456789") != std::string::npos ||
      std::stoll(digits) == 0) {
    where.refuse("write a positive multiple of d with at most 9 digits, as in 4d, 3.5d or 8/3d");
  }
  Width width{std::stoll(digits), 1, true};
  for (std::size_t i = 0; i < decimals.size(); ++i) width.denominator *= 10;
  return width;
}

}  // namespace

std::vector<Width> parse_widths(std::string_view text, const Setting& where) {
  if (text.find('d') == std::string_view::npos) {
    if (text.find("..") == std::string_view::npos && text.find_first_of("./x*") != std::string_view::npos) {
      where.refuse(
          fmt::format("\"{}\" is not a whole number; a multiple of d is written as in 4d, 3.5d or 8/3d", text));
    }
    std::vector<Width> widths;
    for (const std::int64_t value : parse_range(text, where)) widths.push_back({value});
    return widths;
  }
  const Setting multiple{where.text, fmt::format("{}: cannot read \"{}\"", where.origin, text)};
  if (!text.ends_with('d')) multiple.refuse("the d comes last, as in 4d, 3.5d or 8/3d");
  std::string_view factor = trim(text.substr(0, text.size() - 1));
  if (factor.empty()) return {{1, 1, true}};
  if (factor.ends_with('*')) factor = trim(factor.substr(0, factor.size() - 1));

  const std::size_t slash = factor.find('/');
  Width width = parse_decimal(trim(factor.substr(0, slash)), multiple);
  if (slash != std::string_view::npos) width.denominator *= parse_size(factor.substr(slash + 1), multiple);
  return {width};
}

std::int64_t resolve(const Width& width, std::int64_t d, std::optional<std::int64_t> multiple_of) {
  return width.times_d ? derive(width.numerator * d, width.denominator, multiple_of) : width.numerator;
}

std::int64_t matching_gated_width(std::int64_t plain, std::optional<std::int64_t> multiple_of) {
  return derive(2 * plain, 3, multiple_of);
}

}  // namespace ffnbench
