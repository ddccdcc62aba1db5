#ifndef MANYRUN_ENGINE_CALENDAR_CLOCK_H_
#define MANYRUN_ENGINE_CALENDAR_CLOCK_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace manyrun {

inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kSecondsPerWeek = 7 * kSecondsPerDay;

struct TimeUnit {
  std::string_view name;
  int64_t seconds;
};

inline constexpr TimeUnit kTimeUnits[] = {{"seconds", 1},
                                          {"minutes", 60},
                                          {"hours", 3600},
                                          {"days", kSecondsPerDay},
                                          {"weeks", kSecondsPerWeek}};

// What a model's `clock(...)` says. There are no time zones, and every day has 24 hours.
struct ModelClock {
  // Times are worked out in seconds and divided once, so that equal times tie.
  double FromSeconds(double seconds) const { return seconds / static_cast<double>(unit.seconds); }

  // The seconds from the start of the week, which is midnight before Monday, to time 0.
  int64_t start_in_week() const {
    constexpr int64_t kFirstMonday = 4 * kSecondsPerDay;
    const int64_t rest = (start.value_or(kFirstMonday) - kFirstMonday) % kSecondsPerWeek;
    return rest < 0 ? rest + kSecondsPerWeek : rest;
  }

  TimeUnit unit = kTimeUnits[0];
  // Time 0, in seconds since 1970 began. Without it, time 0 starts a Monday that has no date.
  std::optional<int64_t> start;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_CALENDAR_CLOCK_H_
