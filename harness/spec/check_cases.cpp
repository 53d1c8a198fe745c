#include "spec/check_cases.h"

#include <array>
#include <string_view>

namespace ffnbench {
namespace {

struct Row {
  std::int64_t d;
  std::int64_t hidden;
  std::int64_t batch;
  std::string_view block;
  bool bias;
  Kernel kernel = Kernel::best;
  Pass pass = Pass::forward;
};

// Kernels differ by the number of tokens, and some are offered only for long rows or for whole tiles of 256 rows.
// `sigmoid` and `glu` turn the zeros that pad the hidden layer into something else.
constexpr auto kRows = std::to_array<Row>({
    {1, 1, 1, "relu2", true},
    {8300, 10, 1, "swiglu", false},
    {8200, 9, 2, "swiglu", true},
    {8200, 9, 4, "swiglu", true},
    {8200, 9, 6, "swiglu", true},
    {10, 1023, 3, "sigmoid", true},
    {67, 131, 7, "geglu", true},
    {61, 500, 13, "gelu_tanh", true},
    {30, 1000, 29, "swiglu_clamped", true},
    {130, 500, 37, "reglu", false},
    {37, 120, 131, "geglu_quick", true},
    {67, 131, 1, "relu", true, Kernel::library},
    {61, 97, 37, "bilinear", true, Kernel::library},
    {67, 131, 3, "gelu", true, Kernel::unfused},
    {61, 97, 37, "glu", true, Kernel::unfused},
    {1, 1, 1, "gelu", true, Kernel::best, Pass::train},
    {10, 1023, 3, "swiglu_clamped", true, Kernel::best, Pass::train},
    {61, 97, 37, "relu", false, Kernel::library, Pass::train},
    {67, 131, 21, "swiglu", true, Kernel::unfused, Pass::train},
});

}  // namespace

std::vector<Case> check_cases(Precision precision) {
  std::vector<Case> cases;
  cases.reserve(kRows.size());
  for (const Row& row : kRows) {
    cases.push_back({row.d, row.hidden, row.batch, find_block_type(row.block).value_or(BlockType()), row.bias,
                     precision, row.pass, row.kernel});
  }
  return cases;
}

}  // namespace ffnbench
