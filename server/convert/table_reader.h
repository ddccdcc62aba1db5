// Reads the rows of a model's `table` from the text of a sheet, or from a data frame.

#ifndef MANYRUN_SERVER_CONVERT_TABLE_READER_H_
#define MANYRUN_SERVER_CONVERT_TABLE_READER_H_

#include <optional>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/calendar/clock.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

// A Datum of kind kRows. `type` is a kTable. An error names the file, and the row and column.
absl::StatusOr<ParameterValue> ReadTable(const v1::Table& table, const ParameterType& type,
                                         const std::optional<ModelClock>& clock);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_TABLE_READER_H_
