#include "client/format/clock_text.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <optional>

#include "absl/time/time.h"
#include "client/text/display_text.h"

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

std::string CalendarText(const std::string& format, int64_t second) {
  return absl::FormatTime(format, absl::FromUnixSeconds(second), absl::UTCTimeZone());
}

}  // namespace

std::string WithUnit(const std::string& number, const v1::Clock& clock) {
  if (clock.unit().empty()) return number;
  std::string unit = Printable(clock.unit());
  if (number == "1") unit.pop_back();
  return number + " " + unit;
}

std::string DayAndTime(double time, const v1::Clock& clock, ClockDetail detail) {
  const std::optional<int64_t> second = SecondAt(time, clock);
  if (!second) return "";
  const std::string day = clock.has_start()
                              ? "%Y-%m-%d"
                              : fmt::format("day {}", (*second - kFirstMonday) / kSecondsOfDay + 1);
  return CalendarText("%a " + day + (detail == ClockDetail::kSeconds ? " %H:%M:%S" : " %H:%M"),
                      *second);
}

std::string IsoDateAndTime(double time, const v1::Clock& clock) {
  const std::optional<int64_t> second = SecondAt(time, clock);
  return second && clock.has_start() ? CalendarText("%Y-%m-%d %H:%M:%S", *second) : "";
}

}  // namespace manyrun::client
