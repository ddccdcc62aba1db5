// A cell such as "1.200" may be 1.2 or 1200, depending on the locale that saved the file. A wrong
// guess would silently scale a model's input by 1000, so the decimal mark is inferred from
// evidence: first the requested cells that parse only one way, then the file's other cells, then
// its delimiter. If that leaves doubt, the file is refused with a hint.

#include "common/csv/csv_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "absl/strings/ascii.h"
#include "common/csv/csv_file.h"
#include "common/csv/csv_number.h"

namespace manyrun {
namespace {

// A cell parsed both ways: with a decimal point, and with a decimal comma. "1,234" is valid as
// either.
struct CellReadings {
  explicit CellReadings(std::string_view text) {
    const bool has_point = text.find('.') != std::string_view::npos;
    const bool has_comma = text.find(',') != std::string_view::npos;
    by_point = ParseCell(text, '.');
    by_comma = has_point || has_comma ? ParseCell(text, ',') : by_point;
    is_ambiguous = by_point && by_comma && (has_point || has_comma);
    if (by_point.has_value() != by_comma.has_value()) proven_mark = by_point ? '.' : ',';
    proves_grouping = proven_mark != 0 && (proven_mark == '.' ? has_comma : has_point);
  }

  std::optional<double> By(char mark) const { return mark == '.' ? by_point : by_comma; }

  std::optional<double> by_point;
  std::optional<double> by_comma;
  bool is_ambiguous = false;
  char proven_mark = 0;
  bool proves_grouping = false;
};

std::string HintForText(std::string_view text) {
  if (text == kUncalculatedCell) return "open the workbook and save it, to work out its formulas";
  if (std::ranges::none_of(text, absl::ascii_isdigit) || text.starts_with('#')) {
    return "give a number, or delete the row, or leave it out with rows:";
  }
  if (text.find_first_of(":/") != std::string_view::npos || std::ranges::count(text, '-') > 1) {
    return "give a date or a time as a number in the model's unit, such as minutes from the start, "
           "or read it into a table's field of type Time or Duration";
  }
  return "format the column as plain numbers, with no unit or currency";
}

}  // namespace

NumberColumns::NumberColumns(const CsvFile& file, std::span<const std::string> names,
                             const CsvHeader& header, char decimal_mark)
    : file_(file),
      names_(names),
      header_(header),
      given_mark_(decimal_mark),
      styles_(names.size()) {}

void NumberColumns::AddGap() { numbers_.push_back(std::numeric_limits<double>::quiet_NaN()); }

absl::StatusOr<std::vector<double>> NumberColumns::Finish() && {
  const Ambiguous& with_other_mark = ambiguous_[DecimalMark() == '.'];
  if (has_grouping_) {
    for (const auto& [index, number] : with_other_mark.as_thousands) numbers_[index] = number;
    return std::move(numbers_);
  }
  if (with_other_mark.first) return RefuseAmbiguous(*with_other_mark.first);
  for (const Style& style : styles_) {
    if (MayBeThousands(style)) return RefuseAmbiguous(*style.first_ambiguous);
  }
  return std::move(numbers_);
}

absl::Status NumberColumns::AddCell(const CsvRows::Cell& cell, size_t row, size_t column) {
  const auto here = [&] { return CellLocation{cell.text, cell.offset, row, column}; };
  const CellReadings readings(cell.text);
  if (!readings.by_point && !readings.by_comma) {
    return Refuse(here(), QuoteCell(cell.text) + " is not a number", HintForText(cell.text));
  }
  Style& style = styles_[column];
  char mark = given_mark_ != 0 ? given_mark_ : readings.proven_mark;
  if (given_mark_ != 0) {
    if (!readings.By(mark)) {
      return Refuse(
          here(),
          fmt::format(R"({} is not a number with decimal: "{}")", QuoteCell(cell.text), mark), "");
    }
  } else if (readings.is_ambiguous) {
    const size_t at = cell.text.find_first_of(".,");
    mark = cell.text[at];
    Ambiguous& like = ambiguous_[mark == ','];
    if (!like.first) like.first = here();
    like.as_thousands.emplace_back(numbers_.size(), *readings.By(mark == '.' ? ',' : '.'));
    const std::string_view digits = std::string_view(cell.text).substr(at + 1, 3);
    if (!style.first_ambiguous) style.first_ambiguous = here();
    style.some_end_in_zero |= digits.ends_with('0');
    style.all_end_in_two_zeros &= digits.ends_with("00");
  } else if (mark != 0) {
    if (!proof_) proof_.emplace(mark, here());
    if (mark != proof_->first) {
      return Refuse(
          here(),
          fmt::format("{} has another decimal mark than {} in row {}", QuoteCell(cell.text),
                      QuoteCell(proof_->second.text), proof_->second.row),
          "write every number the same way");
    }
    style.proves_mark = true;
    has_grouping_ |= readings.proves_grouping;
  } else if (std::isfinite(*readings.by_point)) {
    style.largest_whole = std::max(style.largest_whole.value_or(0), std::abs(*readings.by_point));
  }
  numbers_.push_back(*readings.By(mark));
  return absl::OkStatus();
}

void NumberColumns::EndRow(std::span<const CsvRows::Cell> cells) {
  if (given_mark_ != 0 || proof_) return;
  for (const auto& [text, offset] : cells) {
    if (std::ranges::none_of(text, [](char c) { return c == '.' || c == ','; })) continue;
    if (const char mark = CellReadings(text).proven_mark) seen_elsewhere_[mark == ','] = true;
  }
}

// Spreadsheets use semicolons as the delimiter in locales that have a decimal comma.
char NumberColumns::MarkOfDelimiter() const {
  return header_.delimiter == ';' && header_.width > 1 ? ',' : '.';
}

// The decimal mark that the requested cells prove, or else the file's other cells, or else the one
// that its delimiter implies.
char NumberColumns::DecimalMark() const {
  if (given_mark_ != 0) return given_mark_;
  if (proof_) return proof_->first;
  if (seen_elsewhere_[0] != seen_elsewhere_[1]) return seen_elsewhere_[0] ? '.' : ',';
  return MarkOfDelimiter();
}

// Whether the inferred decimal mark may really be this column's thousands separator.
bool NumberColumns::MayBeThousands(const Style& style) const {
  if (!style.first_ambiguous || style.proves_mark) return false;
  const char mark = DecimalMark();
  // In a file with semicolons, a point in another column may belong to a time, such as 8.30.
  const bool is_shown_elsewhere =
      seen_elsewhere_[mark == ','] && (mark == ',' || MarkOfDelimiter() == '.');
  if (proof_ || is_shown_elsewhere || header_.delimiter == ',') {
    // No number format writes a fraction as 1.200 next to 950: it would write 1.2, or 950.000.
    return style.some_end_in_zero && style.largest_whole >= 100;
  }
  // With no other evidence, a column is read as fractions only if every cell has three decimals.
  return style.largest_whole || style.all_end_in_two_zeros;
}

absl::Status NumberColumns::Refuse(const CellLocation& cell, const std::string& cause,
                                   const std::string& hint) const {
  return file_.ErrorAt(
      cell.offset,
      fmt::format("row {}, column {}: {}", cell.row, QuoteCell(names_[cell.column]), cause), hint);
}

absl::Status NumberColumns::RefuseAmbiguous(const CellLocation& cell) const {
  const CellReadings readings(cell.text);
  return Refuse(cell,
                fmt::format("{} is ambiguous: it could be {} or {}", QuoteCell(cell.text),
                            *readings.by_point, *readings.by_comma),
                R"(say which mark starts a fraction: decimal: "." or decimal: ",")");
}

}  // namespace manyrun
