// Turns the cells of a CSV file's columns into numbers. What "1.200" means depends on the rest of
// the file, so that is settled at the end.

#ifndef MANYRUN_COMMON_CSV_CSV_COLUMNS_H_
#define MANYRUN_COMMON_CSV_CSV_COLUMNS_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/csv/csv_file.h"
#include "common/csv/csv_header.h"
#include "common/csv/csv_rows.h"

namespace manyrun {

class NumberColumns {
 public:
  // `decimal_mark` is '.', ',', or 0 to tell from the file. The others must outlive this.
  NumberColumns(const CsvFile& file, std::span<const std::string> names, const CsvHeader& header,
                char decimal_mark);

  // Each row gives a cell or a gap for each of `names` in turn, and then all its cells to EndRow.
  absl::Status AddCell(const CsvRows::Cell& cell, size_t row, size_t column);
  void AddGap();  // It is NaN among the numbers.
  void EndRow(std::span<const CsvRows::Cell> cells);
  size_t size() const { return numbers_.size(); }

  char DecimalMark() const;

  // The numbers, row after row.
  absl::StatusOr<std::vector<double>> Finish() &&;

 private:
  struct CellLocation {
    std::string text;
    size_t offset;
    size_t row;
    size_t column;  // An index into `names_`.
  };
  // Cells such as "1.234", which are in `numbers_` as fractions until the whole file has been seen.
  struct Ambiguous {
    std::optional<CellLocation> first;
    std::vector<std::pair<size_t, double>> as_thousands;
  };
  // What one column shows of how its numbers are written.
  struct Style {
    bool proves_mark = false;
    std::optional<double> largest_whole;  // The largest magnitude among cells with no mark.
    // The next three describe the column's ambiguous cells.
    std::optional<CellLocation> first_ambiguous;
    bool some_end_in_zero = false;
    bool all_end_in_two_zeros = true;
  };

  char MarkOfDelimiter() const;
  bool MayBeThousands(const Style& style) const;
  absl::Status Refuse(const CellLocation& cell, const std::string& cause,
                      const std::string& hint) const;
  absl::Status RefuseAmbiguous(const CellLocation& cell) const;

  const CsvFile& file_;
  const std::span<const std::string> names_;
  const CsvHeader& header_;
  const char given_mark_;
  std::vector<double> numbers_;
  std::vector<Style> styles_;

  std::optional<std::pair<char, CellLocation>>
      proof_;  // The first cell that shows the decimal mark.
  bool has_grouping_ = false;
  // Index 0 is for the point, and index 1 for the comma.
  Ambiguous ambiguous_[2];
  bool seen_elsewhere_[2] = {};
};

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_CSV_COLUMNS_H_
