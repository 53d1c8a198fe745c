#include <iostream>

#include "cli/commands.h"
#include "cli/results_table.h"
#include "scenario/axes.h"
#include "support/input_error.h"

namespace ffnbench::cli {

int show(const Invocation& invocation) {
  const Axes filter = parse_axes(invocation.flags);
  std::vector<LoadedResults> results = load_results(invocation.results);
  std::size_t kept = 0;
  std::size_t dropped = 0;
  for (LoadedResults& loaded : results) {
    dropped += std::erase_if(loaded.file.results, [&](const Record& record) {
      return !admits(filter, record.spec, record.device, record.backend);
    });
    kept += loaded.file.results.size();
  }
  if (kept == 0) {
    throw InputError(dropped > 0 ? "no result matches the filters; leave them out to see what there is"
                                 : "these files hold no results: their runs ended before the first case did");
  }
  print_results(std::cout, results);
  return 0;
}

}  // namespace ffnbench::cli
