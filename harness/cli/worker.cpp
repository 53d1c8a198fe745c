#include <iostream>

#include "cli/commands.h"
#include "runner/inventory.h"
#include "runner/run_info.h"
#include "support/json.h"

namespace ffnbench::cli {

int worker(const Invocation& invocation) {
  if (invocation.backend) become_worker(worker_command(*invocation.backend));
  std::cout << to_json_line(describe_run({}, invocation.arguments));
  return 0;
}

}  // namespace ffnbench::cli
