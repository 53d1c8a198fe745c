#pragma once

#include <string>

#include "models/model.h"
#include "support/json_text.h"

namespace ffnbench {

// The blocks that a config describes, by the table of model types. Throws InputError in the name of `source` where
// the table does not say for certain, or ffnbench lacks the block.
Model interpret_config(const Json& config, const std::string& name, const std::string& source);

}  // namespace ffnbench
