// Lays out cells in columns.

#ifndef MANYRUN_CLIENT_TERMINAL_GRID_H_
#define MANYRUN_CLIENT_TERMINAL_GRID_H_

#include <string>
#include <vector>

#include "client/terminal/terminal.h"

namespace manyrun::client {

// Printable text. The cells of a column line up where `before` meets `after`.
struct GridCell {
  static GridCell Text(std::string text, Style style = Style::kPlain);
  // Lines up at the decimal point.
  static GridCell Number(const std::string& digits, Style style = Style::kPlain);

  std::string before;
  std::string after;
  Style style = Style::kPlain;
};

// A table whose first column names its rows.
class Grid {
 public:
  explicit Grid(std::vector<std::string> headings);

  // A row may be short. One with no cells is an empty line.
  void Add(std::vector<GridCell> row);

  // How wide it is with nothing abridged.
  int width() const;
  // Abridges headings and then the names of rows, as far as is needed to fit.
  std::string Render(const Terminal& terminal) const;

 private:
  struct Column {
    std::string heading;
    int before = 0;
    int after = 0;
    int width = 0;
  };

  static int WidthOf(const std::vector<Column>& columns);
  std::vector<Column> Fit(int width) const;

  std::vector<Column> columns_;
  std::vector<std::vector<GridCell>> rows_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_GRID_H_
