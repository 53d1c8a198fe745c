#pragma once

#include <magic_enum/magic_enum.hpp>
#include <string_view>
#include <type_traits>

namespace ffnbench {

// Enumerators are spelt as users type them and as result files hold them.
template <typename Enum>
  requires std::is_enum_v<Enum>
constexpr std::string_view name_of(Enum value) {
  return magic_enum::enum_name(value);
}

}  // namespace ffnbench
