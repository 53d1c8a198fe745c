#include <iostream>

#include "cli/commands.h"
#include "report/reading.h"
#include "report/results_table.h"

namespace ffnbench::cli {

int show(const Invocation& invocation) {
  print_results(std::cout, load_filtered(invocation.results, invocation.flags));
  return 0;
}

}  // namespace ffnbench::cli
