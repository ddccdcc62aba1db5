// Numbers as spreadsheets show them: 1234.5, 1.234,5, 1 234,5, 1,5E+03, 25%.

#ifndef MANYRUN_CLIENT_DATA_CSV_NUMBER_H_
#define MANYRUN_CLIENT_DATA_CSV_NUMBER_H_

#include <optional>
#include <string_view>

namespace manyrun::client {

// What `text` is if `decimal_mark` ('.' or ',') starts its fraction. The other mark, a space or an
// apostrophe may then part thousands. Never NaN.
std::optional<double> ParseCell(std::string_view text, char decimal_mark);

// Without the spaces at its ends, no-break ones too.
std::string_view TrimCell(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_DATA_CSV_NUMBER_H_
