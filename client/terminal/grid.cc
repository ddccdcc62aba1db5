#include "client/terminal/grid.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "client/text/display_text.h"

namespace manyrun::client {
namespace {

constexpr int kGap = 3;
constexpr int kMinAbridgedWidth = 12;

// Builds a line with no spaces at its end.
class GridLine {
 public:
  explicit GridLine(const Terminal& terminal) : terminal_(terminal) {}

  void Put(int column, const std::string& text, Style style) {
    if (text.empty()) return;
    text_ += Spaces(column - end_) + terminal_.Paint(style, text);
    end_ = column + Width(text);
  }
  std::string Finish() const { return text_ + "\n"; }

 private:
  const Terminal& terminal_;
  std::string text_;
  int end_ = 0;
};

}  // namespace

GridCell GridCell::Text(std::string text, Style style) { return {"", std::move(text), style}; }

GridCell GridCell::Number(const std::string& digits, Style style) {
  const size_t point = std::min(digits.find_first_of(".e"), digits.size());
  return {digits.substr(0, point), digits.substr(point), style};
}

Grid::Grid(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    const int width = Width(heading);
    columns_.push_back({.heading = std::move(heading), .width = width});
  }
}

void Grid::Add(std::vector<GridCell> row) {
  assert(row.size() <= columns_.size());
  for (size_t i = 0; i < row.size(); ++i) {
    Column& column = columns_[i];
    column.before = std::max(column.before, Width(row[i].before));
    column.after = std::max(column.after, Width(row[i].after));
    column.width = std::max(column.width, column.before + column.after);
  }
  rows_.push_back(std::move(row));
}

int Grid::WidthOf(const std::vector<Column>& columns) {
  int width = -kGap;
  for (const Column& column : columns) width += column.width + kGap;
  return width;
}

int Grid::width() const { return WidthOf(columns_); }

std::vector<Grid::Column> Grid::Fit(int width) const {
  std::vector<Column> columns = columns_;
  int excess = WidthOf(columns) - width;
  for (size_t i = columns.size(); i-- > 0 && excess > 0;) {
    Column& column = columns[i];
    const int least = std::max(kMinAbridgedWidth, i == 0 ? 0 : column.before + column.after);
    const int cut = std::clamp(column.width - least, 0, excess);
    column.width -= cut;
    excess -= cut;
  }
  return columns;
}

std::string Grid::Render(const Terminal& terminal) const {
  const std::vector<Column> columns = Fit(terminal.width);
  std::vector<int> pivots;
  GridLine headings(terminal);
  int start = 0;
  for (const Column& column : columns) {
    const bool is_text = column.before == 0;
    const std::string heading = Abridge(column.heading, column.width);
    headings.Put(start + (is_text ? 0 : (column.width - Width(heading)) / 2), heading,
                 Style::kBold);
    const int slack = column.width - column.before - column.after;
    pivots.push_back(start + (is_text ? 0 : slack / 2 + column.before));
    start += column.width + kGap;
  }

  std::string rule;
  for (int i = std::min(WidthOf(columns), terminal.width); i > 0; --i) rule += "─";
  std::string text = headings.Finish() + terminal.Paint(Style::kFaint, rule) + "\n";
  for (const std::vector<GridCell>& row : rows_) {
    GridLine line(terminal);
    for (size_t i = 0; i < row.size(); ++i) {
      line.Put(pivots[i] - Width(row[i].before),
               Abridge(row[i].before + row[i].after, columns[i].width), row[i].style);
    }
    text += line.Finish();
  }
  return text;
}

}  // namespace manyrun::client
