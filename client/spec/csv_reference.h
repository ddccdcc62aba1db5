// {csv: FILE, ...} or {xlsx: FILE, ...}, as a spec writes it.

#ifndef MANYRUN_CLIENT_SPEC_CSV_REFERENCE_H_
#define MANYRUN_CLIENT_SPEC_CSV_REFERENCE_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/input/document.h"
#include "client/input/source.h"
#include "common/csv/csv_table.h"

namespace manyrun::client {

struct CsvReference {
  // Whether `map` has any key that marks it as a reference, valid or not. Within a parameter's
  // value, only the key of a file does, since a field may be called `column`.
  static bool IsCsvReference(const DocumentNode& map, bool is_within_value = false);
  // Each error starts with `prefix`.
  static absl::StatusOr<CsvReference> Parse(const Source& source, const DocumentNode& map,
                                            const std::string& prefix);
  // The inverse of Text.
  static absl::StatusOr<CsvReference> FromText(const std::string& text);

  // The reference in a spec's syntax.
  std::string Text() const;

  std::string file;
  bool is_workbook = false;
  std::string sheet;
  std::vector<std::string> names;  // The columns of a list of numbers. A table has none.
  bool is_nested = false;          // Whether it stands for a list of rows.
  std::vector<std::pair<std::string, std::string>> headings;  // Of a table's fields.
  std::string dates;
  CsvOptions options;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_CSV_REFERENCE_H_
