// A workbook holds a date or a time as a number of days. Only the cell's format tells them apart.

#ifndef MANYRUN_CLIENT_WORKBOOK_CELL_FORMAT_H_
#define MANYRUN_CLIENT_WORKBOOK_CELL_FORMAT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace manyrun::client {

struct CellFormat {
  enum Kind : uint8_t { kNumber, kDate, kTime };

  // From a code such as "dd/mm/yyyy".
  static CellFormat OfCode(std::string_view code);
  // The formats that ECMA-376 builds in have only a number.
  static CellFormat BuiltIn(int id);

  // With a decimal point, or as an ISO date, or as hours, minutes and seconds.
  std::string Text(double number, bool counts_from_1904) const;

  Kind kind = kNumber;
  uint8_t digits = 0;  // A format such as "00000" pads a code with zeros.
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WORKBOOK_CELL_FORMAT_H_
