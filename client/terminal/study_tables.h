// The tables of `sensitivity` and `bootstrap`. Each is empty if the result has nothing for it.

#ifndef MANYRUN_CLIENT_TERMINAL_STUDY_TABLES_H_
#define MANYRUN_CLIENT_TERMINAL_STUDY_TABLES_H_

#include <string>

#include "client/terminal/table_view.h"

namespace manyrun::client {

std::string FormatSensitivity(const v1::Result& result, const TableOptions& options);
std::string FormatInputIntervals(const v1::Result& result, const TableView& view,
                                 const Terminal& terminal);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_STUDY_TABLES_H_
