// Reads the rows of a model's `table` from the text of a sheet, or from a data frame.

#ifndef MANYRUN_SERVER_CONVERT_TABLE_READER_H_
#define MANYRUN_SERVER_CONVERT_TABLE_READER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/bytecode/datum.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/calendar/clock.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

// A Datum of kind kRows. `type` is a kTable. An error names the file, and the row and column.
absl::StatusOr<ParameterValue> ReadTable(const v1::Table& table, const ParameterType& type,
                                         const std::optional<ModelClock>& clock);

struct WantedColumn {
  std::string heading;
  ParameterType::Kind kind;
};

struct TableCells {
  std::vector<DataColumn> columns;
  std::vector<uint32_t> rows;  // The number of each, as errors give it.
  bool has_units = false;      // Whether some time or duration was more than a plain number.
  bool has_dates = false;
};

// Reads columns by the same rules, but with no model. Any cell may be blank, and one whose text or
// number is among `blanks` is taken to be.
absl::StatusOr<TableCells> ReadTableCells(const v1::Table& table,
                                          std::span<const WantedColumn> columns,
                                          const ModelClock& clock,
                                          std::span<const std::string> blanks);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_TABLE_READER_H_
