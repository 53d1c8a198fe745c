#include "models/model.h"

#include <fmt/format.h>

namespace ffnbench {

std::string flags_for(const Case& block) {
  return fmt::format("--d {} --hidden {} --block {} --bias {}", block.d, block.hidden, block.block.name,
                     block.bias ? "yes" : "no");
}

}  // namespace ffnbench
