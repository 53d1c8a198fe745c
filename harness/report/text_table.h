#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ffnbench {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
  std::vector<std::string> cells{};
};

// A cell for each of `rows`.
Column column_of(std::string heading, Align align, const auto& rows, auto text_of) {
  Column column{std::move(heading), align};
  for (const auto& row : rows) column.cells.emplace_back(text_of(row));
  return column;
}

// Columns have the same number of cells. One with nothing in it is left out, and so are those headed `expendable`,
// in that order, while the rows would wrap on the terminal that is stdout.
void print_table(std::ostream& out, std::vector<Column> columns, const std::vector<std::string_view>& expendable = {});

// Text from a file or a worker, without the control characters that would break a line or command the terminal.
std::string printable(std::string_view text);

}  // namespace ffnbench
