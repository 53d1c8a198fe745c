#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ffnbench {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

// The trimmed parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

// What to tell someone who typed `word` where one of `choices` belongs: the likely one, or else all of them.
std::string suggest(std::string_view word, const std::vector<std::string_view>& choices);

// Quoted, if a shell would not take it as it is.
std::string shell_word(const std::string& word);

// Three significant digits and the unit that suits: "1.52 ms", "96.0 MiB", "12.3 M".
std::string format_number(double value);
std::string format_latency(double microseconds);
std::string format_bytes(double bytes);
std::string format_count(double count);
std::string format_duration(double seconds);  // "0.6 s", "45 s", "3 min 20 s", "2 h 05 min"

std::string format_change(double ratio);                               // "+5.0%" for 1.05
std::string format_counted(std::size_t count, std::string_view noun);  // "1 case", "2 cases"

}  // namespace ffnbench
