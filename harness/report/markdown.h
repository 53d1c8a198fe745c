#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "report/text_table.h"

namespace ffnbench {

// Text that GitHub shows as it is, within a line or a cell: no markup, HTML, link or mention.
std::string markdown_text(std::string_view text);

// As print_table does, it leaves out a column with nothing in it. Cells are text.
void print_markdown_table(std::ostream& out, std::vector<Column> columns);

}  // namespace ffnbench
