// A result as people read it in a terminal.

#ifndef MANYRUN_CLIENT_TERMINAL_RESULT_TABLE_H_
#define MANYRUN_CLIENT_TERMINAL_RESULT_TABLE_H_

#include <string>

#include "client/terminal/terminal.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

struct TableOptions {
  bool all_scenarios = false;
  bool all_metrics = false;  // And all series.
  bool spread = false;
  Terminal terminal;
};

// Fits the terminal's width, and by default a screen or two, saying what it left out.
std::string FormatTable(const v1::Result& result, const TableOptions& options);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_RESULT_TABLE_H_
