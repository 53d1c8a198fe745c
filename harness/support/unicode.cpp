#include "support/unicode.h"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>
#include <boost/nowide/utf/convert.hpp>

namespace ffnbench {
namespace {

namespace utf = boost::nowide::utf;
using boost::endian::order;

template <typename Unit>
std::string transcode(std::string_view bytes, order byte_order) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), Unit());
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * sizeof(Unit));
  for (Unit& unit : units) unit = boost::endian::conditional_reverse(unit, byte_order, order::native);
  return utf::convert_string<char>(units.data(), units.data() + units.size());
}

}  // namespace

std::string to_valid_utf8(std::string_view text) {
  using Utf8 = utf::utf_traits<char>;
  std::string valid;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    if (utf::is_valid_codepoint(Utf8::decode(next, text.end()))) {
      valid.append(start, next);
    } else {
      valid += "\xEF\xBF\xBD";
      if (next - start > 1 && !Utf8::is_trail(next[-1])) --next;  // the decoder took the next character's first byte
    }
  }
  return valid;
}

// The zero bytes of a first ASCII character give the encoding away, as in RFC 4627.
std::string transcode_to_utf8(std::string_view bytes) {
  const auto is_zero = [&](std::size_t i) { return i < bytes.size() && bytes[i] == '\0'; };
  if (is_zero(0) && is_zero(1)) return transcode<char32_t>(bytes, order::big);
  if (is_zero(2) && is_zero(3)) return transcode<char32_t>(bytes, order::little);
  if (is_zero(0) || bytes.starts_with("\xFE\xFF")) return transcode<char16_t>(bytes, order::big);
  if (is_zero(1) || bytes.starts_with("\xFF\xFE")) return transcode<char16_t>(bytes, order::little);
  return std::string(bytes);
}

std::string escape_non_ascii(std::string_view text) {
  std::string escaped;
  for (const unsigned unit : utf::convert_string<char16_t>(text.data(), text.data() + text.size())) {
    escaped += unit < 0x7F ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unit);
  }
  return escaped;
}

}  // namespace ffnbench
