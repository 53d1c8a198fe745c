#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ostream>

#include "support/terminal.h"

namespace ffnbench {
namespace {

std::size_t width_of(const Column& column) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  std::ptrdiff_t width = std::ranges::count_if(column.heading, starts_character);
  for (const std::string& cell : column.cells) width = std::max(width, std::ranges::count_if(cell, starts_character));
  return width;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean(text);
  std::ranges::replace_if(clean, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return clean;
}

void print_table(std::ostream& out, std::vector<Column> columns, const std::vector<std::string_view>& expendable) {
  std::erase_if(columns, [](const Column& column) { return std::ranges::all_of(column.cells, &std::string::empty); });
  if (columns.empty()) return;
  if (const auto room = terminal_width(StandardStream::out)) {
    for (const std::string_view heading : expendable) {
      std::size_t total = 0;
      for (const Column& column : columns) total += width_of(column) + 2;
      if (total - 2 > *room) std::erase_if(columns, [&](const Column& column) { return column.heading == heading; });
    }
  }
  std::vector<std::string> lines(columns.front().cells.size() + 1);
  for (Column& column : columns) {
    const std::size_t width = width_of(column);
    column.cells.insert(column.cells.begin(), column.heading);
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string cell = printable(column.cells[row]);
      lines[row] +=
          column.align == Align::left ? fmt::format("{:<{}}  ", cell, width) : fmt::format("{:>{}}  ", cell, width);
    }
  }
  for (const std::string& line : lines) out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
}

}  // namespace ffnbench
