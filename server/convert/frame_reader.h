// Reads a data frame, whose columns have types of their own, into the cells that a file would give.

#ifndef MANYRUN_SERVER_CONVERT_FRAME_READER_H_
#define MANYRUN_SERVER_CONVERT_FRAME_READER_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/csv/csv_table.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/calendar/clock.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

// Reads `values` and `frame`. `fields` has the type of each request. Rows are numbered from 0. If
// no column has a heading, the requests name them by their numbers, from 1.
absl::StatusOr<CsvTable> ReadFrame(const v1::Table& table, std::span<const ColumnRequest> requests,
                                   std::span<const ParameterType* const> fields,
                                   const std::optional<ModelClock>& clock);

// Those of `values` come first. A column that has none gets its number.
std::vector<std::string> HeadingsOf(const v1::Table& table);
bool HasHeadings(const v1::Table& table);

// Says where a frame has the first thing that a list of numbers cannot hold.
absl::Status FindNonNumber(const v1::Table& table);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_FRAME_READER_H_
