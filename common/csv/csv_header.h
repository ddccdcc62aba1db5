// Finds the header of a CSV file, and with it the delimiter.

#ifndef MANYRUN_COMMON_CSV_CSV_HEADER_H_
#define MANYRUN_COMMON_CSV_CSV_HEADER_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/csv/csv_file.h"

namespace manyrun {

// A column to read.
struct ColumnRequest {
  enum Kind {
    kNumber,
    kText,
    kEither,  // A cell is a number if it looks like one and has no leading zero.
  };

  std::string name;  // In a file with no header, its number from 1.
  Kind kind = kNumber;
  bool may_be_blank = false;
  bool may_be_missing = false;
};

struct CsvHeader {
  static constexpr size_t kMissing = -1;

  // The header is the row that has all the columns, whatever their case, spaces and underscores.
  static absl::StatusOr<CsvHeader> Find(const CsvFile& file,
                                        std::span<const ColumnRequest> columns);
  // For a file that has none. `decimal_mark` is 0 if it is not known.
  static absl::StatusOr<CsvHeader> ByNumber(const CsvFile& file,
                                            std::span<const ColumnRequest> columns,
                                            char decimal_mark);

  char delimiter = 0;
  size_t row = 0;              // 0 if there is none.
  size_t width = 0;            // The number of cells, including empty ones.
  std::vector<size_t> places;  // The index of each requested column, or kMissing.
};

// The place of each column among headings that are known to be the header, or kMissing.
absl::StatusOr<std::vector<size_t>> MatchHeadings(std::span<const std::string> headings,
                                                  std::span<const ColumnRequest> columns);

// For when no names are known: those in the first row that has the most words.
absl::StatusOr<std::vector<std::string>> FindHeadings(const CsvFile& file);

// Normalises a name, so that case, spacing and the encoding of accents make no difference.
std::string FoldName(const std::string& name);

// A cell's text in quotes, fit for a message.
std::string QuoteCell(std::string_view text);

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_CSV_HEADER_H_
