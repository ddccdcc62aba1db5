// The text of a CSV file, wherever it came from.

#ifndef MANYRUN_COMMON_CSV_CSV_FILE_H_
#define MANYRUN_COMMON_CSV_CSV_FILE_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace manyrun {

// Stands for a workbook's formula that was saved without its result.
inline constexpr char kUncalculatedCell[] = "#UNCALCULATED";

struct CsvFile {
  // An error at a byte of the text, or with no offset about the whole file.
  absl::Status ErrorAt(std::optional<size_t> offset, const std::string& message,
                       const std::string& hint = "") const {
    return make_error(offset, message, hint);
  }

  std::string_view text;  // It has no byte-order mark, and its lines end with "\n".
  std::function<absl::Status(std::optional<size_t>, const std::string&, const std::string&)>
      make_error;
};

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_CSV_FILE_H_
