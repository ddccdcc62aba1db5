// Numbers as spreadsheets show them: 1234.5, 1.234,5, 1 234,5, 1,5E+03, 25%.

#ifndef MANYRUN_COMMON_CSV_CSV_NUMBER_H_
#define MANYRUN_COMMON_CSV_CSV_NUMBER_H_

#include <optional>
#include <string_view>

namespace manyrun {

// Parses `text` with `decimal_mark` ('.' or ',') as its decimal separator. The other mark, a space
// or an apostrophe may separate thousands. Never returns NaN.
std::optional<double> ParseCell(std::string_view text, char decimal_mark);

// Strips spaces from both ends, including no-break spaces.
std::string_view TrimCell(std::string_view text);

}  // namespace manyrun

#endif  // MANYRUN_COMMON_CSV_CSV_NUMBER_H_
