#include "client/workbook/workbook.h"

#include <fmt/core.h>

#include <cmath>
#include <exception>
#include <ixion/cell_access.hpp>
#include <ixion/model_context.hpp>
#include <map>
#include <orcus/orcus_xlsx.hpp>
#include <orcus/spreadsheet/document.hpp>
#include <orcus/spreadsheet/factory.hpp>
#include <orcus/spreadsheet/sheet.hpp>
#include <orcus/spreadsheet/styles.hpp>
#include <orcus/types.hpp>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

namespace sheets = orcus::spreadsheet;

constexpr int64_t kSecondsInDay = 86'400;
constexpr double kLastSerialDay = 2'958'465;  // The end of the year 9999.

// A workbook holds a date or a time as a number of days. Only the cell's format tells them apart.
enum class Shown { kNumber, kDate, kTime };

Shown ShownByCode(std::string_view code) {
  std::string letters;
  for (size_t i = 0; i < code.size(); ++i) {
    const bool is_elapsed =
        code.substr(i, 2) == "[h" || code.substr(i, 2) == "[m" || code.substr(i, 2) == "[s";
    if (code[i] == '"' || (code[i] == '[' && !is_elapsed)) {
      i = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      letters += absl::ascii_tolower(code[i]);
    }
  }
  if (letters.find_first_of("dy") != std::string::npos) return Shown::kDate;
  return letters.find_first_of("hms") != std::string::npos ? Shown::kTime : Shown::kNumber;
}

// The formats that ECMA-376 builds in have only a number.
Shown ShownByFormat(const sheets::styles& styles, size_t id) {
  for (size_t i = 0; i < styles.get_number_format_count(); ++i) {
    const sheets::number_format_t& format = *styles.get_number_format(i);
    if (format.identifier == id && !format.format_string.empty())
      return ShownByCode(format.format_string);
  }
  if ((id >= 14 && id <= 17) || id == 22) return Shown::kDate;
  return (id >= 18 && id <= 21) || (id >= 45 && id <= 47) ? Shown::kTime : Shown::kNumber;
}

class SheetWriter {
 public:
  SheetWriter(const sheets::document& document, const sheets::sheet& sheet)
      : document_(document), sheet_(sheet) {}

  absl::StatusOr<std::string> Write(const Source& workbook) {
    const ixion::abs_range_t range = sheet_.get_data_range();
    std::string text;
    for (int row = 0; range.valid() && row <= range.last.row; ++row) {
      for (int column = 0; column <= range.last.column; ++column) {
        text += CellText(row, column);
        text += column < range.last.column ? ',' : '\n';
      }
      if (text.size() > kMaxRequestBytes) {
        return workbook.ErrorAt(std::nullopt,
                                fmt::format("the sheet holds over {} MB", kMaxRequestBytes >> 20));
      }
    }
    return text;
  }

 private:
  std::string CellText(int row, int column) {
    const ixion::cell_access cell = document_.get_model_context().get_cell_access(
        ixion::abs_address_t(sheet_.get_index(), row, column));
    try {
      switch (cell.get_value_type()) {
        case ixion::cell_value_t::string:
          return Quoted(std::string(cell.get_string_value()));
        case ixion::cell_value_t::numeric:
          return NumberText(cell.get_numeric_value(), ShownAt(row, column));
        case ixion::cell_value_t::boolean:
          return cell.get_boolean_value() ? "TRUE" : "FALSE";
        case ixion::cell_value_t::empty:
          return "";
        default:
          return "#ERROR";
      }
    } catch (const std::exception&) {
      return "#ERROR";  // A formula that was saved without its result.
    }
  }

  static std::string Quoted(const std::string& text) {
    if (text.find_first_of(",;|\t\"\r\n") == std::string::npos) return text;
    return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}, {"\r", ""}}) + '"';
  }

  Shown ShownAt(int row, int column) {
    const size_t index = sheet_.get_cell_format(row, column);
    const auto [shown, is_new] = shown_.try_emplace(index, Shown::kNumber);
    const sheets::styles& styles = document_.get_styles();
    if (const auto* format = is_new ? styles.get_cell_format(index) : nullptr)
      shown->second = ShownByFormat(styles, format->number_format);
    return shown->second;
  }

  std::string NumberText(double number, Shown shown) const {
    // A spreadsheet shows 15 digits, so 0.1 * 30 is a whole number to its user.
    if (shown == Shown::kNumber || !(number >= 0 && number <= kLastSerialDay))
      return fmt::format("{:.15g}", number);
    const int64_t seconds = std::llround(number * kSecondsInDay);
    if (shown == Shown::kTime || number < 1)
      return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    const orcus::date_time_t origin = document_.get_origin_date();
    const absl::CivilSecond time =
        absl::CivilSecond(origin.year, origin.month, origin.day) + seconds;
    return seconds % kSecondsInDay == 0 ? absl::FormatCivilTime(absl::CivilDay(time))
                                        : absl::FormatCivilTime(time);
  }

  const sheets::document& document_;
  const sheets::sheet& sheet_;
  std::map<size_t, Shown> shown_;  // By the index of a cell's format.
};

absl::StatusOr<int> FindSheet(const Source& workbook, const sheets::document& document,
                              const std::string& wanted) {
  std::vector<std::string> names;
  for (int i = 0; i < static_cast<int>(document.get_sheet_count()); ++i) {
    const std::string& name = names.emplace_back(document.get_sheet_name(i));
    if (absl::EqualsIgnoreCase(name, wanted)) return i;
  }
  if (wanted.empty() && names.size() == 1) return 0;
  return workbook.ErrorAt(std::nullopt,
                          wanted.empty() ? "say which sheet to read, with sheet: NAME"
                                         : "there is no sheet '" + wanted + "'",
                          "the sheets are '" + absl::StrJoin(names, "', '") + "'");
}

}  // namespace

absl::StatusOr<std::string> SheetAsCsv(const Source& workbook, const std::string& sheet) try {
  sheets::document document({.rows = 1'048'576, .columns = 16'384});
  sheets::import_factory factory(document);
  factory.set_formula_error_policy(sheets::formula_error_policy_t::skip);
  orcus::orcus_xlsx(&factory).read_stream(workbook.text);
  MANYRUN_LET(index, FindSheet(workbook, document, sheet));
  return SheetWriter(document, *document.get_sheet(index)).Write(workbook);
} catch (const std::exception&) {
  return workbook.ErrorAt(std::nullopt, "this cannot be read as an .xlsx workbook",
                          "save it as .xlsx with no password, or as CSV");
}

}  // namespace manyrun::client
