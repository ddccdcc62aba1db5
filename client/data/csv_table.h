// Reads columns of numbers from a CSV file as spreadsheets save it. docs/spec.md has the rules.

#ifndef MANYRUN_CLIENT_DATA_CSV_TABLE_H_
#define MANYRUN_CLIENT_DATA_CSV_TABLE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/data/row_choice.h"
#include "client/input/source.h"

namespace manyrun::client {

inline constexpr size_t kMaxCsvBytes = size_t{512} << 20;
// The limit for all of a spec's CSV files together. It leaves room in a request for the model.
inline constexpr size_t kMaxCsvNumbers = 8'000'000;

// What a user can say to settle a file that would be refused as unclear.
struct CsvOptions {
  char decimal_mark = 0;          // '.', ',', or 0 to tell from the file.
  std::optional<RowChoice> rows;  // The rows to read, with no check for totals. Never empty.
};

// The numbers in the columns `names`, in row-major order. The file's text need not be UTF-8.
absl::StatusOr<std::vector<double>> ReadColumns(const Source& file,
                                                std::span<const std::string> names,
                                                const CsvOptions& options = {});

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_DATA_CSV_TABLE_H_
