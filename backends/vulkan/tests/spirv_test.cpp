// What the compiled shaders must not contain.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "support/enum_name.h"
#include "vulkan/kernels/shader.h"

namespace ffnbench::vulkan {
namespace {

struct MatrixUse {
  bool anywhere = false;
  bool in_struct = false;  // directly, or in an array
};

// An instruction's first word is its length and its opcode. A type's second is its id, and its parts come before it.
MatrixUse matrix_use_in(std::span<const std::uint32_t> module) {
  constexpr std::size_t kHeaderWords = 5;
  constexpr std::uint32_t kOpTypeArray = 28;
  constexpr std::uint32_t kOpTypeRuntimeArray = 29;
  constexpr std::uint32_t kOpTypeStruct = 30;
  constexpr std::uint32_t kOpTypeCooperativeMatrix = 4456;
  std::set<std::uint32_t> matrix_types;
  const auto holds_matrix = [&](std::uint32_t type) { return matrix_types.contains(type); };
  bool in_struct = false;
  for (auto rest = module.subspan(kHeaderWords); !rest.empty(); rest = rest.subspan(rest[0] >> 16)) {
    const auto words = rest.first(rest[0] >> 16);
    const std::uint32_t opcode = words[0] & 0xFFFF;
    const bool is_array = opcode == kOpTypeArray || opcode == kOpTypeRuntimeArray;
    if (opcode == kOpTypeCooperativeMatrix || (is_array && holds_matrix(words[2]))) matrix_types.insert(words[1]);
    if (opcode == kOpTypeStruct) in_struct |= std::ranges::any_of(words.subspan(2), holds_matrix);
  }
  return {!matrix_types.empty(), in_struct};
}

// Intel's driver in Mesa crashes on one.
TEST(Shaders, HoldNoMatrixInAStruct) {
  for (const Shader shader : magic_enum::enum_values<Shader>()) {
    for (const Format format : magic_enum::enum_values<Format>()) {
      SCOPED_TRACE(std::string(name_of(shader)) + " in " + std::string(name_of(format)));
      const MatrixUse use = matrix_use_in(spirv_of(shader, format));
      EXPECT_EQ(use.anywhere, name_of(shader).starts_with("matrix"));
      EXPECT_FALSE(use.in_struct);
    }
  }
}

}  // namespace
}  // namespace ffnbench::vulkan
