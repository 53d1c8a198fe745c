#include "cli/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ostream>

namespace ffnbench::cli {

std::string printable(std::string_view text) {
  std::string clean(text);
  std::ranges::replace_if(clean, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return clean;
}

void print_table(std::ostream& out, std::vector<Column> columns) {
  std::erase_if(columns, [](const Column& column) { return std::ranges::all_of(column.cells, &std::string::empty); });
  if (columns.empty()) return;
  std::vector<std::string> lines(columns.front().cells.size() + 1);
  for (Column& column : columns) {
    column.cells.insert(column.cells.begin(), column.heading);
    std::ptrdiff_t width = 0;
    for (const std::string& cell : column.cells) {
      const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
      width = std::max(width, std::ranges::count_if(cell, starts_character));
    }
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string cell = printable(column.cells[row]);
      lines[row] +=
          column.align == Align::left ? fmt::format("{:<{}}  ", cell, width) : fmt::format("{:>{}}  ", cell, width);
    }
  }
  for (const std::string& line : lines) out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
}

}  // namespace ffnbench::cli
