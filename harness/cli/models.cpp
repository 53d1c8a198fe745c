#include <iostream>

#include "cli/commands.h"
#include "models/catalogue.h"
#include "report/case_columns.h"
#include "spec/cost.h"
#include "support/text.h"

namespace ffnbench::cli {

int models(const Invocation& /*invocation*/) {
  std::vector<Case> blocks;
  for (const Model& model : built_in_models()) blocks.insert(blocks.end(), model.blocks.begin(), model.blocks.end());
  std::vector<Column> columns = case_columns(blocks).varying;
  columns.push_back(column_of("parameters", Align::right, blocks, [](const Case& block) {
    return format_count(static_cast<double>(parameter_count(block)));
  }));
  print_table(std::cout, std::move(columns));
  std::cout << "\nParameters are those of one block. `routing` is how many of a layer's experts each token goes to.\n"
               "Time one with `ffnbench run --model NAME`. For any other model, give its config.json, its folder, or\n"
               "its id if it is in the local Hugging Face cache.\n";
  return 0;
}

}  // namespace ffnbench::cli
