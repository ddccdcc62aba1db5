// The charts of --series, which show queues and levels over time.

#ifndef MANYRUN_CLIENT_TERMINAL_SERIES_CHART_H_
#define MANYRUN_CLIENT_TERMINAL_SERIES_CHART_H_

#include <string>

#include "client/terminal/result_table.h"
#include "client/terminal/table_view.h"

namespace manyrun::client {

// A chart with its confidence band for each of a few series, or a line for each of many. Empty if
// there are none.
std::string FormatSeries(const TableView& view, const v1::Clock& clock,
                         const TableOptions& options);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_SERIES_CHART_H_
