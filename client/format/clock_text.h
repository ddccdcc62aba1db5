// Shows simulated times by the model's clock.

#ifndef MANYRUN_CLIENT_FORMAT_CLOCK_TEXT_H_
#define MANYRUN_CLIENT_FORMAT_CLOCK_TEXT_H_

#include <string>

#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// "600 minutes" or "1 hour". With an empty clock, it is the number alone.
std::string WithUnit(const std::string& number, const v1::Clock& clock);

// "12 weeks" for 120,960 minutes: in the longest unit that it is a whole number of.
std::string InLongestUnit(double time, const v1::Clock& clock);

enum class ClockDetail { kMinutes, kSeconds };

// "Mon 2027-01-04 08:00", or "Mon day 1 08:00" if the clock has no start. Empty if the clock is, or
// if the time is beyond any calendar.
std::string DayAndTime(double time, const v1::Clock& clock,
                       ClockDetail detail = ClockDetail::kMinutes);

// "2027-01-04 08:00:00", which spreadsheets read, or "Mon day 1 08:00:00" if the clock has no
// start.
std::string Timestamp(double time, const v1::Clock& clock);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_CLOCK_TEXT_H_
