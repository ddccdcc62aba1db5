// Reads a sheet of an .xlsx workbook (ECMA-376). The one reader that Debian has for C++, liborcus
// 0.17, finds no cells in what pandas writes, drops inline strings, and unpacks without limit.

#ifndef MANYRUN_CLIENT_WORKBOOK_WORKBOOK_H_
#define MANYRUN_CLIENT_WORKBOOK_WORKBOOK_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/input/source.h"

namespace manyrun::client {

// The sheet as CSV, with decimal points and ISO dates, so that one set of rules reads both kinds of
// file. A formula gives the result that was saved with it. `sheet` may be empty if there is only
// one.
absl::StatusOr<std::string> SheetAsCsv(const Source& workbook, const std::string& sheet);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WORKBOOK_WORKBOOK_H_
