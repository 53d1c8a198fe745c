// Runs during the build, and writes the GLSL for what the shaders share with the harness: its enumerations, and the
// table of formats. Usage: write_constants FILE

#include <fmt/format.h>
#include <fmt/os.h>

#include <string>

#include "formats/formats.h"
#include "spec/block_type.h"
#include "support/enum_name.h"

namespace ffnbench {
namespace {

template <typename Enum>
std::string constants_of(std::string_view prefix) {
  std::string text;
  for (const Enum value : magic_enum::enum_values<Enum>())
    text += fmt::format("const uint {}_{} = {};\n", prefix, name_of(value), static_cast<int>(value));
  return text;
}

// One column of the table, as an expression in the specialization constant kWeights.
std::string column(std::string_view declaration, const auto& value_of) {
  std::string text = fmt::format("const {} =", declaration);
  for (const Format format : magic_enum::enum_values<Format>())
    text += fmt::format(" kWeights == {} ? {} :", static_cast<int>(format), value_of(format));
  return fmt::format("{} {};\n", text, value_of(Format::f32));
}

std::string constants() {
  return constants_of<NumberFormat>("NUMBER") + constants_of<Activation>("ACTIVATION") +
         fmt::format("const float kSwigluLimit = {};\nconst uint kQuantBlockSize = {};\n", kSwigluLimit,
                     kQuantBlockSize) +
         column("uint kWeightBits", bits_of) + column("bool kHasRowScales", has_row_scales) +
         column("bool kHasBlockScales", has_block_scales);
}

}  // namespace
}  // namespace ffnbench

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  fmt::output_file(argv[1]).print("{}", ffnbench::constants());
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
