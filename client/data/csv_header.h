// Finds the header of a CSV file, and with it the delimiter.

#ifndef MANYRUN_CLIENT_DATA_CSV_HEADER_H_
#define MANYRUN_CLIENT_DATA_CSV_HEADER_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/input/source.h"

namespace manyrun::client {

struct CsvHeader {
  // The header is the row that has all of `names`, whatever their case and spacing.
  static absl::StatusOr<CsvHeader> Find(const Source& file, std::span<const std::string> names);

  char delimiter = 0;
  size_t row = 0;
  size_t width = 0;            // The number of cells, including empty ones.
  std::vector<size_t> places;  // The column index of each name.
};

// Normalises a name, so that case, spacing and the encoding of accents make no difference.
std::string FoldName(const std::string& name);

// A cell's text in quotes, fit for a message.
std::string QuoteCell(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_DATA_CSV_HEADER_H_
