#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "scenario/settings.h"

// Each function reads `text`, a part of the setting `where`, and throws InputError in that setting's name.
namespace ffnbench {

inline constexpr std::int64_t kMaxCases = 250'000;

std::uint64_t parse_whole(std::string_view text, const Setting& where, std::uint64_t least, std::uint64_t most);

// From 1 to kMaxSize.
std::int64_t parse_size(std::string_view text, const Setting& where);

// A size, or a range of them: 1..64 doubles, 1..64*4 multiplies, 16..64+16 adds. The end is a limit, and is among
// the values only if a step lands on it.
std::vector<std::int64_t> parse_range(std::string_view text, const Setting& where);

double parse_seconds(const Setting& setting);

}  // namespace ffnbench
