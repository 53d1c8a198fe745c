#include "scenario/numbers.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "spec/cost.h"
#include "support/text.h"

namespace ffnbench {

std::uint64_t parse_whole(std::string_view text, const Setting& where, std::uint64_t least, std::uint64_t most) {
  text = trim(text);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    where.refuse(fmt::format("\"{}\" is not a whole number from {} to {}", text, least, most));
  }
  return value;
}

std::int64_t parse_size(std::string_view text, const Setting& where) {
  text = trim(text);
  if (text.size() > 1 && text.starts_with('0')) {  // "4,096" would otherwise quietly be 4 and 96
    where.refuse(fmt::format("\"{}\" starts with a zero; commas separate values, so write 4096, not 4,096", text));
  }
  return static_cast<std::int64_t>(parse_whole(text, where, 1, kMaxSize));
}

std::vector<std::int64_t> parse_range(std::string_view text, const Setting& where) {
  const std::size_t dots = text.find("..");
  if (const std::size_t dash = text.find_first_of("-:"); dash != std::string_view::npos && dash > 0) {
    where.refuse(fmt::format("cannot read \"{}\"; a range is written as in 1..8", text));
  }
  if (dots == std::string_view::npos) return {parse_size(text, where)};

  const std::size_t sign = text.find_first_of("*+", dots);
  const bool has_step = sign != std::string_view::npos;
  const bool adds = has_step && text[sign] == '+';
  const std::string_view end_text = trim(text.substr(0, sign).substr(dots + 2));
  const Setting range{where.text, fmt::format("{}: in the range \"{}\"", where.origin, text)};
  if (end_text.empty()) range.refuse("the end is missing; write it as in 1..4096");
  const std::int64_t first = parse_size(text.substr(0, dots), range);
  const std::int64_t last = parse_size(end_text, range);
  const auto step = has_step ? static_cast<std::int64_t>(parse_whole(text.substr(sign + 1), range, 0, kMaxSize)) : 2;
  if (first > last) range.refuse(fmt::format("the start is past the end; write {}..{}", last, first));
  if (step < (adds ? 1 : 2)) range.refuse("that step never reaches the end; multiply by 2 or more, or add 1 or more");
  if (adds && (last - first) / step >= kMaxCases) {
    range.refuse(fmt::format("there are more values than the limit of {} cases; take a larger step", kMaxCases));
  }
  std::vector<std::int64_t> values;
  for (std::int64_t value = first; value <= last; value = adds ? value + step : value * step) values.push_back(value);
  return values;
}

double parse_seconds(const Setting& setting) {
  constexpr double kLeast = 1e-6;
  constexpr double kMost = 1e6;
  std::string_view text = trim(setting.text);
  if (text.ends_with('s')) text.remove_suffix(1);
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end() || std::isnan(seconds) || seconds < kLeast || seconds > kMost) {
    setting.refuse(fmt::format("\"{}\" is not a number of seconds from {:f} to {}; write it as in 0.5", setting.text,
                               kLeast, kMost));
  }
  return seconds;
}

}  // namespace ffnbench
