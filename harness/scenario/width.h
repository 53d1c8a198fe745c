#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "scenario/settings.h"

namespace ffnbench {

// A hidden width as the user gave it: a number, or an exact fraction of d.
struct Width {
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;
  bool times_d = false;

  auto operator<=>(const Width&) const = default;
};

inline constexpr Width kPlainWidth{4, 1, true};
inline constexpr Width kGatedWidth{8, 3, true};

// "4096", a range, "4d", "3.5d" or "8/3d". Throws InputError in the name of `where`.
std::vector<Width> parse_widths(std::string_view text, const Setting& where);

// A number stands as it is. A multiple of d is rounded up to `multiple_of`, or else to 64 if it is not whole.
std::int64_t resolve(const Width& width, std::int64_t d, std::optional<std::int64_t> multiple_of);

// The gated width that has as many weights as a plain one, rounded in the same way.
std::int64_t matching_gated_width(std::int64_t plain, std::optional<std::int64_t> multiple_of);

// How many more weights the gated block has than the plain one: 0.008 for 0.8%.
constexpr double excess_of_gated(std::int64_t plain, std::int64_t gated) {
  return 1.5 * static_cast<double>(gated) / static_cast<double>(plain) - 1;
}

}  // namespace ffnbench
