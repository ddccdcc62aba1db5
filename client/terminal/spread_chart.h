// The charts of --spread, which show how single replications vary.

#ifndef MANYRUN_CLIENT_TERMINAL_SPREAD_CHART_H_
#define MANYRUN_CLIENT_TERMINAL_SPREAD_CHART_H_

#include <string>

#include "client/terminal/result_table.h"
#include "client/terminal/table_view.h"

namespace manyrun::client {

// Quantiles and a histogram of each metric across replications.
std::string FormatSpread(const TableView& view, const TableOptions& options);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_SPREAD_CHART_H_
