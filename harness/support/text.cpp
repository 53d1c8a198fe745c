#include "support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

namespace ffnbench {
namespace {

// Letters added, dropped, changed, or swapped with their neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + (from[i] == to[j] ? 0 : 1)});
      const bool swapped = i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j];
      if (swapped) row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

std::string with_unit(double value, double step, const std::vector<std::string_view>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
  const bool whole = unit == 0 && value == std::floor(value);
  const std::string number = whole ? fmt::format("{:.0f}", value) : format_number(value);
  return std::string(trim(fmt::format("{} {}", number, units[unit])));
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string suggest(std::string_view word, const std::vector<std::string_view>& choices) {
  constexpr std::size_t kLongestWord = 100;
  word = word.substr(0, kLongestWord);
  const auto distance = [&](std::string_view choice) { return edit_distance(word, choice); };
  const std::size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
  auto meant = std::ranges::min_element(choices, {}, distance);
  if (meant != choices.end() && distance(*meant) > letters / 3) {  // too far for a slip; perhaps "batch_size"
    meant = std::ranges::find_if(
        choices, [&](std::string_view choice) { return choice.size() > 4 && word.starts_with(choice); });
  }
  if (meant != choices.end()) return fmt::format("did you mean \"{}\"?", *meant);
  return fmt::format("choose from {}", fmt::join(choices, ", "));
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return quoted + "'";
}

std::string format_number(double value) {
  if (value <= 0) return "0";
  if (!std::isfinite(value * 2)) return fmt::to_string(value);  // a ratio of absurd times in an edited file
  const int leading_digit = static_cast<int>(std::floor(std::log10(value * 1.0005)));  // 9.996 rounds up to 10.0
  return fmt::format("{:.{}f}", value, std::clamp(2 - leading_digit, 0, 9));
}

std::string format_latency(double microseconds) { return with_unit(microseconds, 1000, {"µs", "ms", "s"}); }

std::string format_bytes(double bytes) { return with_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}); }

std::string format_count(double count) { return with_unit(count, 1000, {"", "k", "M", "G", "T", "P"}); }

std::string format_change(double ratio) { return fmt::format("{:+.1f}%", (ratio - 1) * 100); }

std::string format_counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_duration(double seconds) {
  const long long whole = std::llround(seconds);
  if (seconds < 9.95) return fmt::format("{:.2g} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace ffnbench
