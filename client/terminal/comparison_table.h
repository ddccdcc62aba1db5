// The tables for more than one scenario.

#ifndef MANYRUN_CLIENT_TERMINAL_COMPARISON_TABLE_H_
#define MANYRUN_CLIENT_TERMINAL_COMPARISON_TABLE_H_

#include <string>

#include "client/terminal/result_table.h"
#include "client/terminal/table_view.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// Means, and differences from the first scenario. Removes from `view` the metrics that it has no
// room for.
std::string FormatComparison(TableView& view, const TableOptions& options);

// The winner or the contenders, the guarantee, and when the others were dropped.
std::string FormatSelection(const v1::Result& result, const TableOptions& options);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_COMPARISON_TABLE_H_
