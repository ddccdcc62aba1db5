// Reads columns from a CSV file as spreadsheets save it. docs/spec.md has the rules.

#ifndef MANYRUN_COMMON_CSV_CSV_TABLE_H_
#define MANYRUN_COMMON_CSV_CSV_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/csv/csv_file.h"
#include "common/csv/csv_header.h"
#include "common/csv/row_choice.h"
#include "common/csv/text_cells.h"

namespace manyrun {

inline constexpr size_t kMaxCsvBytes = size_t{512} << 20;
// The limit for all of a spec's CSV files together. It leaves room in a request for the model.
inline constexpr size_t kMaxCsvNumbers = 8'000'000;
inline constexpr size_t kMaxTableCells = 40'000'000;  // Its rows times its fields.

// What `dates:` may say.
inline constexpr std::string_view kDateOptions[] = {"dmy", "mdy", "serial", "none"};
inline constexpr char kBadDateOption[] = "dates is dmy, mdy, serial or none";

std::string TooManyCells(size_t limit);  // The message.

// What a user can say to settle a file that would be refused as unclear.
struct CsvOptions {
  char decimal_mark = 0;          // '.', ',', or 0 to tell from the file.
  std::optional<RowChoice> rows;  // The rows to read, with no check for totals. Never empty.
  bool lacks_header = false;
  bool skips_blank_rows = false;  // Even in a file of one column, where one is a missing value.
};

struct CsvTable {
  // Both of its lists have an entry for each row, or none if the column cannot have such cells.
  struct Column {
    std::vector<double> numbers;  // NaN where the cell is blank or text.
    TextCells texts;
  };

  std::vector<uint32_t> rows;  // The number of each, as a spreadsheet shows it.
  std::vector<Column> columns;
  char decimal_mark = '.';
};

// The requested columns. A table may have no rows.
absl::StatusOr<CsvTable> ReadCsvTable(const CsvFile& file, std::span<const ColumnRequest> columns,
                                      const CsvOptions& options);

// The numbers in the columns `names`, in row-major order. The file's text need not be UTF-8.
absl::StatusOr<std::vector<double>> ReadColumns(const CsvFile& file,
                                                std::span<const std::string> names,
                                                const CsvOptions& options = {});

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_CSV_TABLE_H_
