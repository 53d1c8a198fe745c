#pragma once

#include <optional>
#include <string_view>

#include "formats/formats.h"

namespace ffnbench {

// For a quantised format that ffnbench lacks, such as q4_k_m or nvfp4, the precision that is most like it in bits for
// each weight and in arithmetic. `name` is in lower case.
std::optional<Precision> nearest_precision(std::string_view name);

}  // namespace ffnbench
