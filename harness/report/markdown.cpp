#include "report/markdown.h"

#include <algorithm>
#include <ostream>

namespace ffnbench {

std::string markdown_text(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]|~$#";
  constexpr std::string_view kWordJoiner = "&#8288;";  // unseen; GitHub finds links and mentions through backslashes
  const std::string clean = printable(text);
  std::string escaped;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    const char letter = clean[i];
    if (kMarkup.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : letter == '&' ? "&amp;" : std::string(1, letter);
    const std::string_view before = std::string_view(clean).substr(0, i + 1);
    if (letter == '@' || before.ends_with(":/") || before.ends_with("www")) escaped += kWordJoiner;
  }
  return escaped;
}

void print_markdown_table(std::ostream& out, std::vector<Column> columns) {
  std::erase_if(columns, [](const Column& column) { return std::ranges::all_of(column.cells, &std::string::empty); });
  if (columns.empty()) return;
  const auto print_row = [&](auto cell_of) {
    for (const Column& column : columns) out << "| " << cell_of(column) << ' ';
    out << "|\n";
  };
  print_row([](const Column& column) { return markdown_text(column.heading); });
  print_row([](const Column& column) { return column.align == Align::left ? "---" : "--:"; });
  for (std::size_t row = 0; row < columns.front().cells.size(); ++row) {
    print_row([&](const Column& column) { return markdown_text(column.cells[row]); });
  }
}

}  // namespace ffnbench
