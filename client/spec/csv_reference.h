// {csv: FILE, column: NAME}, as a spec writes it.

#ifndef MANYRUN_CLIENT_SPEC_CSV_REFERENCE_H_
#define MANYRUN_CLIENT_SPEC_CSV_REFERENCE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/data/csv_table.h"
#include "client/input/document.h"
#include "client/input/source.h"

namespace manyrun::client {

struct CsvReference {
  // Whether `map` has any key that marks it as a CSV reference, valid or not.
  static bool IsCsvReference(const DocumentNode& map);
  // Each error starts with `prefix`.
  static absl::StatusOr<CsvReference> Parse(const Source& source, const DocumentNode& map,
                                            const std::string& prefix);
  // The inverse of Text.
  static absl::StatusOr<CsvReference> FromText(const std::string& text);

  // The reference in a spec's syntax.
  std::string Text() const;

  std::string file;
  std::vector<std::string> names;
  bool is_nested = false;  // Whether it stands for a list of rows.
  CsvOptions options;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_CSV_REFERENCE_H_
