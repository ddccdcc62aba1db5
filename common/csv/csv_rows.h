// The rows of a CSV file, one at a time, from libcsv.

#ifndef MANYRUN_COMMON_CSV_CSV_ROWS_H_
#define MANYRUN_COMMON_CSV_CSV_ROWS_H_

#include <csv.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/csv/csv_file.h"

namespace manyrun {

class CsvRows {
 public:
  struct Cell {
    std::string text;  // Unquoted and trimmed.
    size_t offset;     // Where it starts in the file's text.
  };

  static constexpr size_t kMaxCells = 100'000;  // Six times what a spreadsheet's row holds.

  // `file` must outlive this.
  CsvRows(const CsvFile& file, char delimiter);
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;
  ~CsvRows() { csv_free(&parser_); }

  // Moves to the next row that is not empty. False at the end, and at an error.
  bool Next();

  std::span<const Cell> cells() const { return {cells_.data(), width_}; }
  // The row's number as a spreadsheet shows it: from 1, counting empty rows.
  size_t number() const { return number_; }

  // The error that made Next return false, if any.
  const absl::Status& status() const { return status_; }

 private:
  bool ReadRow();
  static void OnCell(void* text, size_t size, void* self);
  static void OnRowEnd(int terminator, void* self);

  const CsvFile& file_;
  const char delimiter_;
  csv_parser parser_;
  size_t fed_ = 0;
  size_t cell_offset_ = 0;
  size_t number_ = 0;
  std::vector<Cell> cells_;  // Their strings are reused, so there may be more than the row has.
  size_t width_ = 0;
  bool ends_with_empty_quotes_ = false;  // Whether the last cell was "" and no more.
  bool has_ended_ = false;
  absl::Status status_;
};

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_CSV_ROWS_H_
