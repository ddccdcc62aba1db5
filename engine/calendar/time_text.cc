#include "engine/calendar/time_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/time/civil_time.h"

namespace manyrun {
namespace {

constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
constexpr std::string_view kWeekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                          "friday", "saturday", "sunday"};

bool StartsInAnyCase(std::string_view text, std::string_view start) {
  return std::ranges::equal(text.substr(0, start.size()), start, {}, absl::ascii_tolower,
                            absl::ascii_tolower);
}

std::string_view WithoutSpaces(std::string_view text) {
  const absl::string_view inner =
      absl::StripAsciiWhitespace(absl::string_view(text.data(), text.size()));
  return {inner.data(), inner.size()};
}

// A name may be cut short, to three letters or more.
std::optional<int> IndexOfName(std::span<const std::string_view> names, std::string_view word) {
  if (word.size() < 3) return std::nullopt;
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return StartsInAnyCase(name, word); });
  if (found == names.end()) return std::nullopt;
  return static_cast<int>(found - names.begin());
}

// Takes pieces from the front of a text.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(WithoutSpaces(text)) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  bool TakeOneOf(std::string_view marks) {
    if (at_end() || marks.find(rest_[0]) == marks.npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Newer spreadsheets put a no-break space, narrow or not, before AM and PM.
  void SkipSpaces() {
    while (TakeOneOf(" \t") || Take("\u00a0") || Take("\u202f")) {
    }
  }

  bool Take(std::string_view word) {
    if (!StartsInAnyCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view Digits() { return TakeWhile<absl::ascii_isdigit>(); }
  std::string_view Letters() { return TakeWhile<absl::ascii_isalpha>(); }

  // Digits, with a fraction or without.
  std::optional<double> Decimal(char mark) {
    std::string number(Digits());
    if (TakeOneOf({&mark, 1})) number.append(".").append(Digits());
    double value = 0;
    return absl::SimpleAtod(number, &value) ? std::optional(value) : std::nullopt;
  }

 private:
  template <bool (*kTest)(unsigned char)>
  std::string_view TakeWhile() {
    const auto passes = [](char c) { return kTest(c); };
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, passes));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

// -1 unless there are from one to `most` digits.
int SmallNumber(std::string_view digits, size_t most) {
  int value = 0;
  const std::from_chars_result read =
      std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return digits.size() <= most && read.ec == std::errc() ? value : -1;
}

// Reads the `30` or `30:15.5` that follows an hour and its colon, as seconds.
std::optional<double> MinutesAndSeconds(TimeScanner& scanner, char decimal_mark) {
  const std::string_view digits = scanner.Digits();
  const int minutes = digits.size() == 2 ? SmallNumber(digits, 2) : -1;
  const std::optional<double> seconds = scanner.Take(":") ? scanner.Decimal(decimal_mark) : 0;
  if (minutes < 0 || minutes >= 60 || !seconds || *seconds >= 60) return std::nullopt;
  return minutes * 60 + *seconds;
}

// A date as it is written, before its day and month are told apart.
struct WrittenDate {
  std::optional<absl::CivilDay> In(DateOrder wanted) const {
    const bool is_day_first =
        (order != DateOrder::kUnknown ? order : wanted) == DateOrder::kDayFirst;
    const auto [day, month] = is_day_first ? std::pair(first, second) : std::pair(second, first);
    const absl::CivilDay date(year, month, day);
    return date.month() == month && date.day() == day ? std::optional(date) : std::nullopt;
  }

  int year = 0;
  int first = 0;
  int second = 0;
  DateOrder order = DateOrder::kUnknown;  // Known if the year comes first or the month is named.
  int64_t time_of_day = 0;
};

std::optional<WrittenDate> ScanDate(std::string_view text) {
  TimeScanner scanner(text);
  const auto skip_marks = [&](std::string_view marks) {
    scanner.TakeOneOf(marks);
    scanner.SkipSpaces();
  };
  if (TimeScanner ahead = scanner; IndexOfName(kWeekdays, ahead.Letters())) {
    scanner = ahead;
    skip_marks(",.");
  }
  std::string_view parts[3];
  for (std::string_view& part : parts) {
    if (&part != parts) skip_marks("-/.,");
    part = scanner.Digits();
    if (part.empty()) part = scanner.Letters();
  }
  WrittenDate date;
  if (parts[0].size() == 4 && absl::ascii_isdigit(parts[0][0])) {
    std::ranges::rotate(parts, parts + 1);
    date.order = DateOrder::kMonthFirst;
  }
  date.first = SmallNumber(parts[0], 2);
  date.second = SmallNumber(parts[1], 2);
  if (const std::optional<int> month = IndexOfName(kMonths, parts[0])) {
    date.first = *month + 1;
    date.order = DateOrder::kMonthFirst;
  } else if (const std::optional<int> later = IndexOfName(kMonths, parts[1])) {
    date.second = *later + 1;
    date.order = DateOrder::kDayFirst;
  }
  date.year = SmallNumber(parts[2], 4);
  if (date.year < 0 || parts[2].size() % 2 != 0) return std::nullopt;
  if (parts[2].size() == 2) date.year += date.year < 69 ? 2000 : 1900;  // As POSIX has it.
  if (scanner.at_end()) return date;

  skip_marks("Tt,");
  std::string_view time = scanner.rest();
  if (time.ends_with('Z')) time.remove_suffix(1);
  const std::optional<int64_t> seconds = ParseTimeOfDay(time);
  if (!seconds) return std::nullopt;
  date.time_of_day = *seconds;
  return date;
}

std::optional<double> PlainNumber(std::string_view text, char decimal_mark) {
  if (text.find(':') != text.npos) return std::nullopt;
  if (decimal_mark != '.' && text.find('.') != text.npos) return std::nullopt;
  std::string number(text);
  std::ranges::replace(number, decimal_mark, '.');
  double value = 0;
  return absl::SimpleAtod(number, &value) && !std::isnan(value) ? std::optional(value)
                                                                : std::nullopt;
}

std::optional<int64_t> SecondsIn(std::string_view unit) {
  constexpr std::pair<std::string_view, int> kShortNames[] = {
      {"s", 0},  {"sec", 0}, {"secs", 0}, {"m", 1}, {"min", 1}, {"mins", 1}, {"h", 2},
      {"hr", 2}, {"hrs", 2}, {"d", 3},    {"w", 4}, {"wk", 4},  {"wks", 4}};
  for (const auto& [name, index] : kShortNames) {
    if (unit.size() == name.size() && StartsInAnyCase(name, unit)) return kTimeUnits[index].seconds;
  }
  for (const auto& [name, seconds] : kTimeUnits) {
    if (unit.size() + 1 >= name.size() && StartsInAnyCase(name, unit)) return seconds;
  }
  return std::nullopt;
}

// Units must get smaller from left to right, as in `2 days, 1:30`.
std::optional<double> DurationInSeconds(std::string_view text, char decimal_mark) {
  TimeScanner scanner(text);
  const double sign = scanner.Take("-") ? -1 : 1;
  double total = 0;
  int64_t last_unit = kSecondsPerWeek + 1;
  do {
    const std::optional<double> count = scanner.Decimal(decimal_mark);
    if (!count) return std::nullopt;
    const bool has_colon = scanner.Take(":");
    if (has_colon) {
      const std::optional<double> rest = MinutesAndSeconds(scanner, decimal_mark);
      if (!rest || !scanner.at_end() || *count != std::floor(*count)) return std::nullopt;
      total += *rest;
    }
    scanner.SkipSpaces();
    const std::optional<int64_t> unit = SecondsIn(has_colon ? "h" : scanner.Letters());
    if (!unit || *unit >= std::exchange(last_unit, *unit)) return std::nullopt;
    total += *count * static_cast<double>(*unit);
    scanner.Take(",");
    scanner.SkipSpaces();
  } while (!scanner.at_end());
  if (!std::isfinite(total)) return std::nullopt;
  // 1.1 hours is a whole number of seconds, but for rounding.
  const double whole = std::round(total);
  return sign * (std::abs(total - whole) <= 1e-15 * total ? whole : total);
}

absl::Status NeedsClock() {
  return absl::InvalidArgumentError(
      "needs the model to have a clock: add a line such as `clock(\"minutes\")`");
}

}  // namespace

DateOrder OrderShownBy(std::string_view text) {
  if (TimeScanner(text).Digits().size() == 4) return DateOrder::kUnknown;  // It starts with a year.
  const std::optional<WrittenDate> date = ScanDate(text);
  if (!date) return DateOrder::kUnknown;
  const bool day_first = date->In(DateOrder::kDayFirst).has_value();
  if (day_first == date->In(DateOrder::kMonthFirst).has_value()) return DateOrder::kUnknown;
  return day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

absl::StatusOr<int64_t> ParseDate(std::string_view text, DateOrder order) {
  const std::optional<WrittenDate> date = ScanDate(text);
  if (!date) {
    return absl::InvalidArgumentError("is not a date, such as 2027-01-04 or 2027-01-04 08:00");
  }
  const std::optional<absl::CivilDay> day_first = date->In(DateOrder::kDayFirst);
  const std::optional<absl::CivilDay> month_first = date->In(DateOrder::kMonthFirst);
  if (!day_first && !month_first) return absl::InvalidArgumentError("is not a day of the calendar");
  if (order == DateOrder::kUnknown && day_first && month_first && day_first != month_first) {
    return absl::FailedPreconditionError("could have the day or the month first");
  }
  const bool is_day_first =
      order == DateOrder::kUnknown ? day_first.has_value() : order == DateOrder::kDayFirst;
  const std::optional<absl::CivilDay> day = is_day_first ? day_first : month_first;
  if (!day) {
    return absl::InvalidArgumentError(is_day_first ? "is not a date with the day first"
                                                   : "is not a date with the month first");
  }
  return (*day - absl::CivilDay(1970)) * kSecondsPerDay + date->time_of_day;
}

std::optional<int64_t> ParseTimeOfDay(std::string_view text) {
  TimeScanner scanner(text);
  int hour = SmallNumber(scanner.Digits(), 2);
  if (hour < 0) return std::nullopt;
  const bool has_colon = scanner.Take(":");
  const std::optional<double> rest =
      has_colon ? MinutesAndSeconds(scanner, text.find(',') != text.npos ? ',' : '.') : 0;
  scanner.SkipSpaces();
  const bool is_pm = scanner.Take("pm") || scanner.Take("p.m.");
  const bool has_half = is_pm || scanner.Take("am") || scanner.Take("a.m.");
  if (!rest || !scanner.at_end() || (has_half ? hour > 12 : !has_colon)) {
    return std::nullopt;
  }
  if (has_half) hour = hour % 12 + (is_pm ? 12 : 0);
  const int64_t seconds = hour * 3600 + std::llround(*rest);
  return seconds <= kSecondsPerDay ? std::optional(seconds) : std::nullopt;
}

std::optional<int> ParseWeekday(std::string_view text) {
  return IndexOfName(kWeekdays, WithoutSpaces(text));
}

absl::StatusOr<double> ReadTime(std::string_view text, const std::optional<ModelClock>& clock,
                                DateOrder order, char decimal_mark) {
  if (const std::optional<double> number = PlainNumber(text, decimal_mark)) {
    if (!clock || text.size() < 4 || text[0] != '0' || !absl::ascii_isdigit(text[1]))
      return *number;
    return absl::InvalidArgumentError(
        "could be a time of day or a number; write it as in 08:30, or with no leading zero");
  }
  if (const std::optional<int64_t> time = ParseTimeOfDay(text)) {
    if (!clock) return NeedsClock();
    return clock->FromSeconds(static_cast<double>(*time - clock->start_in_week() % kSecondsPerDay));
  }
  const absl::StatusOr<int64_t> date = ParseDate(text, order);
  if (!date.ok() && !ScanDate(text)) {
    return absl::InvalidArgumentError(
        "is not a time, such as 2027-01-04, 2027-01-04 08:00 or 8:30, with no time zone");
  }
  if (!clock || !clock->start) {
    return absl::InvalidArgumentError(
        "is a date, which needs the model to have a clock with a start, such as "
        "`clock(\"minutes\", start=\"2027-01-04 08:00\")`");
  }
  if (absl::IsFailedPrecondition(date.status())) {
    return absl::InvalidArgumentError(
        std::string(date.status().message()) +
        ": put the year first, or give the table `dates: dmy` or `dates: mdy`");
  }
  if (!date.ok()) return date.status();
  return clock->FromSeconds(static_cast<double>(*date - *clock->start));
}

absl::StatusOr<double> ReadDuration(std::string_view text, const std::optional<ModelClock>& clock,
                                    char decimal_mark) {
  if (const std::optional<double> number = PlainNumber(text, decimal_mark)) return *number;
  const std::optional<double> seconds = DurationInSeconds(text, decimal_mark);
  if (!seconds) {
    return absl::InvalidArgumentError("is not a duration, such as 90s, 15 min, 8h, 3d, 2w or 1:30");
  }
  if (!clock) return NeedsClock();
  return clock->FromSeconds(*seconds);
}

}  // namespace manyrun
