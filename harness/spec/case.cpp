#include "spec/case.h"

#include <fmt/format.h>

#include "support/enum_name.h"

namespace ffnbench {

std::string case_id(const Case& spec) {
  const Origin& origin = spec.origin;
  return fmt::format("{}{}/{}x{}/b{}/{}/{}/{}/{}/{}{}",
                     origin.model ? fmt::format("{}/{}/", *origin.model, name_of(origin.part)) : "", spec.block.name,
                     spec.d, spec.hidden, spec.batch, name_of(spec.precision), spec.bias ? "bias" : "nobias",
                     name_of(spec.pass), name_of(spec.kernel), name_of(spec.cache),
                     spec.threads ? fmt::format("/t{}", *spec.threads) : "");
}

}  // namespace ffnbench
