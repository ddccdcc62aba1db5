#include "client/format/clock_text.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/time/civil_time.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr int64_t kSecondsOfDay = 86'400;
constexpr int64_t kFirstMonday = 4 * kSecondsOfDay;  // Of 1970.

// In seconds since 1970 began. A time that only rounding keeps from the next second counts as that.
std::optional<int64_t> SecondAt(double time, const v1::Clock& clock) {
  constexpr double kFarthest = 2e11;  // About 6,000 years.
  const double since_start = std::floor(time * clock.unit_seconds() + 1e-4);
  const double second =
      since_start + static_cast<double>(clock.has_start() ? clock.start() : kFirstMonday);
  if (clock.unit_seconds() <= 0 || !(std::abs(second) < kFarthest)) return std::nullopt;
  return static_cast<int64_t>(second);
}

// A log has a time in every row, and absl::FormatTime is too slow for that.
std::string Describe(double time, const v1::Clock& clock, bool has_weekday, ClockDetail detail) {
  constexpr std::string_view kWeekdays[] = {"Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "};
  const std::optional<int64_t> second = SecondAt(time, clock);
  if (!second) return "";
  const absl::CivilSecond at = absl::CivilSecond(1970) + *second;
  char text[48];
  char* end = text;
  if (has_weekday)
    end = std::ranges::copy(kWeekdays[static_cast<int>(absl::GetWeekday(at))], end).out;
  end = clock.has_start()
            ? fmt::format_to(end, FMT_COMPILE("{:04}-{:02}-{:02}"), at.year(), at.month(), at.day())
            : fmt::format_to(end, FMT_COMPILE("day {}"),
                             (*second - kFirstMonday) / kSecondsOfDay + 1);
  end = fmt::format_to(end, FMT_COMPILE(" {:02}:{:02}"), at.hour(), at.minute());
  if (detail == ClockDetail::kSeconds)
    end = fmt::format_to(end, FMT_COMPILE(":{:02}"), at.second());
  return {text, end};
}

}  // namespace

std::string WithUnit(const std::string& number, const v1::Clock& clock) {
  if (clock.unit().empty()) return number;
  std::string unit = Printable(clock.unit());
  if (number == "1") unit.pop_back();
  return number + " " + unit;
}

std::string InLongestUnit(double time, const v1::Clock& clock) {
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {
      {"week", 7 * kSecondsOfDay}, {"day", kSecondsOfDay}, {"hour", 3600}};
  for (const auto& [unit, seconds] : kUnits) {
    const double count = time * clock.unit_seconds() / static_cast<double>(seconds);
    if (seconds > clock.unit_seconds() && count >= 1 && count == std::floor(count)) {
      return fmt::format("{} {}{}", count, unit, count > 1 ? "s" : "");
    }
  }
  return WithUnit(Exact(time), clock);
}

std::string DayAndTime(double time, const v1::Clock& clock, ClockDetail detail) {
  return Describe(time, clock, /*has_weekday=*/true, detail);
}

std::string Timestamp(double time, const v1::Clock& clock) {
  return Describe(time, clock, /*has_weekday=*/!clock.has_start(), ClockDetail::kSeconds);
}

}  // namespace manyrun::client
