// Reads dates, times of day and durations, as people and spreadsheets write them. Case and
// surrounding spaces do not matter. An error's message follows the text that was read, which it
// leaves to the caller to quote: "is not a duration, such as ...".

#ifndef MANYRUN_ENGINE_CALENDAR_TIME_TEXT_H_
#define MANYRUN_ENGINE_CALENDAR_TIME_TEXT_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/calendar/clock.h"

namespace manyrun {

// How to read a date such as 03/04/2027.
enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

// The only order in which `text` is a date, as for 25/04/2027; or else kUnknown. Dates that belong
// together are all read in the first order that any of them shows.
DateOrder OrderShownBy(std::string_view text);

// Reads a date, with a time of day or without, as seconds since 1970 began.
absl::StatusOr<int64_t> ParseDate(std::string_view text, DateOrder order = DateOrder::kUnknown);

// Reads `8:30`, `08:30:15`, `8 pm` or `24:00`, as seconds since midnight.
std::optional<int64_t> ParseTimeOfDay(std::string_view text);

// Reads `Mon`, `Tues` or `Wednesday`. Monday is 0.
std::optional<int> ParseWeekday(std::string_view text);

// These two give the model's unit. Both take a plain number, which alone needs no clock.

// Reads a date, a date and time, or a time of day on the first day, as the time since time 0.
absl::StatusOr<double> ReadTime(std::string_view text, const std::optional<ModelClock>& clock,
                                DateOrder order = DateOrder::kUnknown, char decimal_mark = '.');

// Reads `90s`, `15 min`, `1h 30min`, or `1:30` and `36:00:00`, whose hours come first.
absl::StatusOr<double> ReadDuration(std::string_view text, const std::optional<ModelClock>& clock,
                                    char decimal_mark = '.');

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_CALENDAR_TIME_TEXT_H_
