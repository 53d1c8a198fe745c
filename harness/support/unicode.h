#pragma once

#include <string>
#include <string_view>

namespace ffnbench {

// With U+FFFD in place of each sequence that is not UTF-8.
std::string to_valid_utf8(std::string_view text);

inline bool is_utf8(std::string_view text) { return to_valid_utf8(text) == text; }

// From UTF-8, UTF-16 or UTF-32, in either byte order. The text must start with an ASCII character or a byte order
// mark, which is kept.
std::string transcode_to_utf8(std::string_view bytes);

// With all but ASCII written as JSON's \uXXXX, so that a character which looks like another, or like none, shows.
std::string escape_non_ascii(std::string_view text);

}  // namespace ffnbench
