#include "ffn/case.h"

#include <fmt/format.h>

#include "support/enum_name.h"

namespace ffnbench {

std::string case_id(const Case& spec) {
  return fmt::format("{}/{}x{}/b{}/{}/{}/{}/{}/{}{}", spec.block.name, spec.d, spec.hidden, spec.batch,
                     name_of(spec.precision), spec.bias ? "bias" : "nobias", name_of(spec.pass), name_of(spec.kernel),
                     name_of(spec.cache), spec.threads ? fmt::format("/t{}", *spec.threads) : "");
}

}  // namespace ffnbench
