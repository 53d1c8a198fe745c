#include "cli/commands.h"

namespace ffnbench::cli {

int models(const Invocation& /*invocation*/) { return 1; }

}  // namespace ffnbench::cli
