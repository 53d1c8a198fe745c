#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/text_table.h"
#include "results/record.h"

// What every table of results says of a record. A null record stands for a case that a device lacks.
namespace ffnbench {

using Records = std::vector<const Record*>;

inline constexpr std::string_view kOneBlock = "Latency and tokens/s are through one block, not a whole model.\n";

Column latency_column(std::string heading, const Records& records);  // or the status, where there is no time
Column efficiency_column(const Records& records);
Column loss_column(const Records& records);  // empty unless some row is quantised

// All of a record's figures, those three among them.
std::vector<Column> figure_columns(const Records& records);

// Its message, arithmetic that is not its precision's, and its warnings.
std::vector<std::string> notes_on(const Record& record);

}  // namespace ffnbench
