#include "client/workbook/cell_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/time/civil_time.h"

namespace manyrun::client {
namespace {

constexpr int64_t kSecondsInDay = 86'400;
constexpr double kLastSerialDay = 2'958'465;  // The end of the year 9999.
constexpr size_t kMostPadding = 30;

std::string ElapsedText(double days) {
  const int64_t milliseconds = std::llround(std::abs(days) * kSecondsInDay * 1000);
  const int64_t seconds = milliseconds / 1000;
  return fmt::format("{}{}:{:02}:{:02}{}", days < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60,
                     seconds % 60,
                     milliseconds % 1000 == 0 ? "" : fmt::format(".{:03}", milliseconds % 1000));
}

}  // namespace

CellFormat CellFormat::OfCode(std::string_view code) {
  if (code.size() <= kMostPadding && code.find_first_not_of('0') == std::string_view::npos) {
    return {.digits = static_cast<uint8_t>(code.size())};
  }
  const std::string lower = absl::AsciiStrToLower(std::string(code));
  std::string letters;
  for (size_t i = 0; i < lower.size(); ++i) {
    // Brackets hold a colour, a condition or a currency, unless they are as in "[hh]:mm".
    const bool is_elapsed = lower[i] == '[' && lower[i + 1] != ']' &&
                            lower.find_first_not_of("hms", i + 1) == lower.find(']', i);
    if (lower[i] == '"' || (lower[i] == '[' && !is_elapsed)) {
      i = std::min(lower.find(lower[i] == '"' ? '"' : ']', i + 1), lower.size());
    } else if (lower[i] == '\\' || lower[i] == '_' || lower[i] == '*') {
      ++i;
    } else {
      letters += lower[i];
    }
  }
  if (letters.find_first_of("dy") != std::string::npos) return {kDate};
  return {letters.find_first_of("hms") != std::string::npos ? kTime : kNumber};
}

CellFormat CellFormat::BuiltIn(int id) {
  const auto is_in = [id](int first, int last) { return id >= first && id <= last; };
  if (is_in(18, 21) || is_in(32, 33) || is_in(45, 47)) return {kTime};
  return {is_in(14, 22) || is_in(27, 36) || is_in(50, 58) ? kDate : kNumber};
}

std::string CellFormat::Text(double number, bool counts_from_1904) const {
  if (kind == kNumber || !(std::abs(number) <= kLastSerialDay)) {
    // A spreadsheet shows 15 digits, so 0.1 * 30 is a whole number to its user.
    if (digits < 2 || number != std::floor(number)) return fmt::format("{:.15g}", number);
    return fmt::format("{:0{}.0f}", number, digits);
  }
  if (kind == kTime || (number >= 0 && number < 1)) return ElapsedText(number);
  const int64_t seconds = std::llround(number * kSecondsInDay);
  const absl::CivilSecond time =
      (counts_from_1904 ? absl::CivilSecond(1904, 1, 1) : absl::CivilSecond(1899, 12, 30)) +
      seconds;
  std::string date = fmt::format("{:04}-{:02}-{:02}", time.year(), time.month(), time.day());
  if (seconds % kSecondsInDay == 0) return date;
  return fmt::format("{} {:02}:{:02}:{:02}", date, time.hour(), time.minute(), time.second());
}

}  // namespace manyrun::client
