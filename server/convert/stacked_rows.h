// Makes one table of the rows of several files.

#ifndef MANYRUN_SERVER_CONVERT_STACKED_ROWS_H_
#define MANYRUN_SERVER_CONVERT_STACKED_ROWS_H_

#include <span>

#include "engine/bytecode/parameter.h"

namespace manyrun::server {

// The parts are Datums of kind kRows, with one type of row, and there is at least one.
ParameterValue StackRows(std::span<const ParameterValue> parts);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_STACKED_ROWS_H_
