// Turns a weekly timetable, such as "Mon-Fri 08:00-17:00", into a step function of time.

#ifndef MANYRUN_ENGINE_CALENDAR_WEEKLY_H_
#define MANYRUN_ENGINE_CALENDAR_WEEKLY_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/calendar/clock.h"

namespace manyrun {

struct Timetable {
  struct Entry {
    std::string_view spans;
    double value;
  };

  std::vector<Entry> entries;
  double otherwise = 0;
  std::vector<std::string_view> holidays;  // Each is a date, or a time since time 0 on that day.
};

struct WeeklySteps {
  struct Step {
    int64_t second;  // Since time 0.
    double value;
  };

  std::vector<Step> steps;
  // The steps from this one on cover a week, and repeat. Those before it allow for the holidays.
  size_t first_repeated = 0;
};

absl::StatusOr<WeeklySteps> StepsOf(const Timetable& timetable, const ModelClock& clock);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_CALENDAR_WEEKLY_H_
