// The tables of many objects with one shape, in one scenario.

#ifndef MANYRUN_CLIENT_TERMINAL_FAMILY_TABLE_H_
#define MANYRUN_CLIENT_TERMINAL_FAMILY_TABLE_H_

#include <string>

#include "client/format/estimate_text.h"
#include "client/terminal/result_table.h"
#include "client/terminal/table_view.h"

namespace manyrun::client {

// A table for each of the view's families, saying what it left out. Adds what it shows to `legend`.
std::string FormatFamilies(const TableView& view, const TableOptions& options, Legend& legend);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_FAMILY_TABLE_H_
