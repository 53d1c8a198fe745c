#include "scenario/other_formats.h"

#include <array>
#include <utility>

#include "support/text.h"

namespace ffnbench {

std::optional<Precision> nearest_precision(std::string_view name) {
  // Parts of names. The first that is found decides, so "gptq_int8" is weights-only and not int8.
  constexpr auto kMarks = std::to_array<std::pair<std::string_view, Precision>>({
      {"q8 q6 w8a16 w8_a16 8bit 8_bit 6bit 6_bit int6 gptq_int8", Precision::q8_0},
      {"q1 q2 q3 q4 q5 int2 int3 int4 int5 i4 u4 s4 w4 nf4 fp4 float4 e2m1 2bit 3bit 4bit 4_bit 5bit "
       "awq gptq exl2 exl3 hqq bnb gguf",
       Precision::q4_0},
      {"e5m2 e4m3 e3m2 e2m3 fp8 bf8 float8 mxfp6", Precision::fp8},
      {"int8 u8 w8 smoothquant", Precision::int8},
  });
  for (const auto& [marks, precision] : kMarks) {
    for (const std::string_view mark : split(marks, ' ')) {
      if (name.find(mark) != std::string_view::npos) return precision;
    }
  }
  return std::nullopt;
}

}  // namespace ffnbench
