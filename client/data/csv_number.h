// Numbers as spreadsheets show them: 1234.5, 1.234,5, 1 234,5, 1,5E+03, 25%.

#ifndef MANYRUN_CLIENT_DATA_CSV_NUMBER_H_
#define MANYRUN_CLIENT_DATA_CSV_NUMBER_H_

#include <optional>
#include <string_view>

namespace manyrun::client {

// Parses `text` with `decimal_mark` ('.' or ',') as its decimal separator. The other mark, a space
// or an apostrophe may separate thousands. Never returns NaN.
std::optional<double> ParseCell(std::string_view text, char decimal_mark);

// Strips spaces from both ends, including no-break spaces.
std::string_view TrimCell(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_DATA_CSV_NUMBER_H_
